"""From an observation to a point on the screen, for one calibrated person."""
