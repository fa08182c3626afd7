"""Typing and speaking by eye, apart from the window."""
