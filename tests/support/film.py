"""Frames of a simulated person, drawn in advance for interpreters too slow to run the simulator."""

import json

from gazelet.calibration.plans import plan_of
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.rig import Rig
from support.simulated import unblinking

RIG = Rig()
TAKES = 4  # frames for each place
GRID = [(x, y) for y in (0.04, 0.35, 0.65, 0.96) for x in (0.04, 0.35, 0.65, 0.96)]
FRESH = [(0.25, 0.7), (0.8, 0.3), (0.5, 0.5)]


def short_plan(duration_s):
    return plan_of(GRID, duration_s)


def shoot(folder, places):
    """rig/guest/player.py plays what this writes. Places are fractions of the screen."""
    camera = SimulatedCamera(unblinking(1, glance_interval_s=float("inf")), RIG)
    camera.head_motion = "still"
    with (folder / "film.bin").open("wb") as film:
        for number, (x, y) in enumerate(places):
            camera.advance(2 * number + 1)
            camera.look_at(x * RIG.screen.width_px, y * RIG.screen.height_px)
            for step in range(1, 31):
                camera.advance(2 * number + 1 + step / 30)
            for _ in range(TAKES):
                camera.read()
                film.write(camera.image.tobytes())
    (folder / "film.json").write_text(json.dumps({"places": places, "takes": TAKES}))
