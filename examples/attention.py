"""Adds up how long you look at each half of the screen. Usage: python attention.py [SOURCE]"""

import sys

import gazelet

with gazelet.connect(sys.argv[1] if sys.argv[1:] else None) as device:
    screen = device.require_gaze()
    half_px, height_px = screen.width_px / 2, screen.height_px
    attention = gazelet.Attention(
        [
            gazelet.Region("left", 0, 0, half_px, height_px),
            gazelet.Region("right", half_px, 0, half_px, height_px),
        ]
    )
    for event in device.events():
        attention.add(event)
        totals = ", ".join(f"{name} {tally.dwell_s:.1f} s" for name, tally in attention.tallies.items())
        print(f"{event.kind:8} {1000 * event.duration_s:5.0f} ms   {totals}", flush=True)
