"""From gaze to a mouse, free of I/O. The device and the desktop both run this."""
