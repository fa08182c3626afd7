"""The wall behind the person."""

import cv2
import numpy as np

from gazelet.simulator.geometry import Floats
from gazelet.simulator.rig import Rig


def paint_room(rig: Rig, random: np.random.Generator) -> Floats:
    """Linear RGB: a wall with a shelf of books on one side, and a picture or blinds on the other."""
    height, width = rig.frame_height, rig.frame_width
    x, y = np.linspace(0, 1, width, dtype=np.float32), np.linspace(0, 1, height, dtype=np.float32)[:, None]
    wall = (random.uniform(0.25, 0.5) * random.uniform(0.85, 1.15, 3)).astype(np.float32)
    picture = wall * (1.1 - 0.35 * y - 0.15 * x)[..., None]

    def block(left: float, top: float, right: float, bottom: float, colour: object) -> None:
        picture[int(top * height) : int(bottom * height), int(left * width) : int(right * width)] = colour

    for shelf in random.uniform(0.2, 0.32) + np.array([0, 0.3, 0.6]):
        block(0, shelf, 0.3, shelf + 0.025, (0.2, 0.11, 0.055))
        left = 0.0
        while left < 0.24:
            right = left + random.uniform(0.015, 0.04)
            cover = random.uniform(0.05, 0.4) * random.uniform(0.45, 1.3, 3)
            block(left, shelf - random.uniform(0.12, 0.19), right - 0.003, shelf, cover)
            left = right
    left, top = random.uniform(0.72, 0.8), random.uniform(0.08, 0.25)
    block(left, top, left + 0.19, top + 0.33, 0.05)
    block(left + 0.01, top + 0.013, left + 0.18, top + 0.317, 0.6)
    block(left + 0.035, top + 0.05, left + 0.155, top + 0.28, random.uniform(0.1, 0.4, 3))
    picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), height / 220), np.float32)
    if rig.blinds:
        slats = np.sin((y + random.uniform(-0.04, 0.04) * x) * np.pi * random.uniform(45, 75))
        window = (x > 0.55) & (y < 0.8)
        picture[window] = np.clip(0.45 + 1.2 * slats[window], 0.06, 0.85)[:, None]
    return np.ascontiguousarray(picture[:, ::-1] if random.random() < 0.5 else picture)
