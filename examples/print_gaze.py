"""Prints where you look. Usage: python print_gaze.py [SOURCE]"""

import sys

import gazelet

with gazelet.connect(sys.argv[1] if sys.argv[1:] else None) as device:
    device.require_gaze()
    for sample in device.samples():
        print(f"{sample.time_s:.3f} {sample.state} {sample.x_px:.0f} {sample.y_px:.0f}", flush=True)
