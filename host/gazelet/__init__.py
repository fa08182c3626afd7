"""Where on the screen its user is looking."""
