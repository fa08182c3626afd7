"""Where frames come from. Each source is a camera for the one device loop."""
