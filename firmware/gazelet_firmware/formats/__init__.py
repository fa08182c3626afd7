"""Records and stored formats that the device and the host share."""
