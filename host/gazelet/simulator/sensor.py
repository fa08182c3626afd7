"""From linear light to 8-bit pixels: blur, exposure, noise and the sRGB curve."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from gazelet.records.frames import Image
from gazelet.simulator.compiled import compiled
from gazelet.simulator.geometry import Floats
from gazelet.simulator.rig import Light, Rig

SHOT_VARIANCE = 1.3e-4  # at white, as a share of white squared
READ_VARIANCE = 1e-6
CURVE_STEPS = 16383
NOISE_SHIFTS = 1 << 18


class Sensor:
    def __init__(self, rig: Rig, random: np.random.Generator) -> None:
        self._rig, self._random = rig, random
        self._across = np.repeat(
            np.linspace(-1, 1, rig.frame_width, dtype=np.float32), 3 if rig.colour else 1
        )
        # Drawing noise afresh would cost more than the rest of the frame, so each frame shifts one long run.
        self._noise = random.standard_normal(rig.frame_height * self._across.size + NOISE_SHIFTS, np.float32)
        self._noise *= rig.noise
        self._steps = np.empty(self._across.size, np.uint16)
        light = np.linspace(0, 1, CURVE_STEPS + 1)
        encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        self._curve = np.round(255 * encoded).astype(np.uint8)

    def expose(self, light: Floats, lighting: Light) -> Image:
        """Blurs `light` in place."""
        rig = self._rig
        if rig.blur_px > 0:
            size = 2 * math.ceil(3 * rig.blur_px) + 1
            cv2.GaussianBlur(light, (size, size), rig.blur_px, dst=light)
        rows = light.reshape(rig.frame_height, -1)
        noise = self._noise[self._random.integers(NOISE_SHIFTS) :][: rows.size].reshape(rows.shape)
        image = np.empty(light.shape if rig.colour else light.shape[:2], np.uint8)
        gains = (lighting.level * np.maximum(1 + self._across * lighting.unevenness, 0)).astype(np.float32)
        _digitise(image.reshape(rows.shape), rows, gains, noise, self._steps, self._curve)
        return image


@compiled
def _digitise(
    image: Image, rows: Floats, gains: Floats, noise: Floats, steps: NDArray[np.uint16], curve: Image
) -> None:
    """Two loops to a row, so that the first can be vectorised."""
    for y in range(rows.shape[0]):
        for x in range(rows.shape[1]):
            light = rows[y, x] * gains[x]
            variance = np.float32(SHOT_VARIANCE) * abs(light) + np.float32(READ_VARIANCE)
            step = (light + math.sqrt(variance) * noise[y, x]) * np.float32(CURVE_STEPS) + np.float32(0.5)
            steps[x] = min(max(step, np.float32(0)), np.float32(CURVE_STEPS))
        for x in range(rows.shape[1]):
            image[y, x] = curve[steps[x]]
