"""Gaze logs: writing them as gaze comes, reading them back, and exporting them."""
