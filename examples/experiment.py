"""Two timed trials, with markers, into experiment.csv. Usage: python experiment.py [SOURCE]

Afterwards: gazelet report experiment.csv --start "look right"
"""

import sys
import time

import gazelet

PATIENCE_S = 5.0

with gazelet.connect(sys.argv[1] if sys.argv[1:] else None) as device, device.log("experiment.csv"):
    width_px = device.require_gaze().width_px
    for side, third in (("left", 0), ("right", 2)):
        print(f"Look at the {side} edge of the screen.", flush=True)
        cue = device.mark(f"look {side}")
        while device.now_s() < cue.time_s + PATIENCE_S:
            sample = device.latest()  # never waits, so a drawing loop keeps its own pace
            if sample.valid and sample.time_s > cue.time_s and 3 * sample.x_px // width_px == third:
                device.mark("arrived", sample.time_s)
                print(f"That took {1000 * (sample.time_s - cue.time_s):.0f} ms.")
                break
            time.sleep(1 / 60)
