"""The hands-free pointer on the desktop."""
