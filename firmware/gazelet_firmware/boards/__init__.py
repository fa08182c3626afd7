"""What ties the device loop to one kind of hardware."""
