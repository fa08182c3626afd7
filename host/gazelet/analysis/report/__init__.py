"""A gaze log as one HTML page that needs no other file."""
