"""Installed as picamera2 and libcamera in the guest's system: a camera that plays a film."""

import json
import time
from pathlib import Path

import numpy as np
from pi_camera import Sensor
from player import Player

from gazelet_firmware.boards.pi.camera import PiCamera

player = Player("/srv/film")
due_s, place = 0.0, None


def expose(controls):
    global due_s, place
    time.sleep(max(0.0, due_s - time.monotonic()))
    due_s = time.monotonic() + controls["FrameDurationLimits"][0] / 1e6
    before, place = place, json.loads(Path("/srv/run/gaze.json").read_text())
    if place and place != before:
        player.look_at(*place)
    return np.frombuffer(player.next_pixels(), np.uint8).reshape(480, 640) if place else 90


Sensor(expose).install()
# The host then tells this person where its targets are, as it does the simulator's.
PiCamera.look_at = lambda _, x, y: player.look_at(x, y)
PiCamera.describe = lambda _: {
    "name": "film",
    "simulated": True,
    "screen": {"width_px": 640, "height_px": 480},
}
