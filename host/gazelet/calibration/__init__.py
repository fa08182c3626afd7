"""Calibration with no window: any front end draws the cues."""
