"""Facial expressions as linear blend shapes, named after action units (AU; Ekman and Friesen 1978).

Places are on the resting face, in the head's frame. The millimetres are plausible, not fitted to data.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from gazelet.simulator.complexion import bump, ramp
from gazelet.simulator.geometry import Vectors
from gazelet.simulator.people import Person

KEYFRAME_S = 1.3
KEYFRAME_COUNT = 101
SYLLABLES_HZ = 3.7


class Expression(NamedTuple):
    """Each weight runs from 0 at rest to 1 for a strong expression."""

    smile: float = 0.0  # AU 6 and 12
    frown: float = 0.0  # AU 4
    raised_brows: float = 0.0  # AU 1, 2 and 5
    narrowed_lids: float = 0.0  # AU 7: squinting, as in bright light
    open_jaw: float = 0.0  # AU 26

    @property
    def lid_drops_mm(self) -> tuple[float, float]:
        """Of the upper and lower lids' edges, beyond what the skin carries them."""
        return (
            0.3 * self.smile + 0.5 * self.frown - 0.7 * self.raised_brows + 1.1 * self.narrowed_lids,
            -0.9 * self.smile - 0.3 * self.frown - 1.5 * self.narrowed_lids,
        )


NEUTRAL = Expression()
FaceMotion = Literal["talking"] | Expression | Callable[[float], Expression]


class Talking:
    """The jaw follows syllables, while one random expression fades into the next."""

    def __init__(self, random: np.random.Generator) -> None:
        kinds = np.eye(4)[random.integers(4, size=KEYFRAME_COUNT)]
        self._keyframes = kinds * random.uniform(0.3, 1, (KEYFRAME_COUNT, 1))

    def at(self, time_s: float) -> Expression:
        index, share = divmod(time_s / KEYFRAME_S, 1)
        start, end = self._keyframes.take([int(index), int(index) + 1], axis=0, mode="wrap")
        weights = start + (end - start) * math.sin(share * math.pi / 2) ** 2
        jaw = math.sin(math.pi * SYLLABLES_HZ * time_s) ** 2 * (0.6 + 0.4 * math.sin(1.7 * time_s))
        return Expression(*weights.tolist())._replace(open_jaw=jaw)


def skin_shift(person: Person, expression: Expression, x: Vectors, y: Vectors) -> Vectors:
    """How far the skin moves, in millimetres, with x, y and z along a new last axis."""
    smile, frown, raised, narrowed, jaw = expression
    face, side = person.face, np.abs(x)
    from_eye = side - person.eyes.spacing_mm / 2
    above_lids = ramp(-y, 2, face.brow_mm)
    forehead = above_lids * (1 - ramp(-y, face.brow_mm + 5, face.hairline_mm + 10)) * (1 - ramp(side, 48, 72))
    inner_brow = above_lids * bump(side, 16, 24) * bump(y, -face.brow_mm, 18)
    outer_corner = bump(from_eye, person.eyes.half_width_mm + 4, 9) * bump(y, 1, 10)
    cheek = bump(from_eye, 6, 22) * bump(y, 27, 22) * ramp(y, 0, 16)
    under_mask = 0.3 if person.mask else 1.0
    mouth_corner = under_mask * bump(side, face.mouth_half_width_mm + 2, 17) * bump(y, face.mouth_mm, 17)
    lips = 1 - ramp(side, 0.4 * face.mouth_half_width_mm, 1.2 * face.mouth_half_width_mm)
    parted = ramp(y, face.mouth_mm - 2, face.mouth_mm + 2)
    chin = under_mask * (lips * parted + (1 - lips) * ramp(y, face.mouth_mm - 25, face.mouth_mm + 30))

    outward = (6 * smile - 2 * jaw) * mouth_corner + 1.5 * smile * cheek - 3 * frown * inner_brow
    outward -= (0.3 * smile + 0.7 * narrowed) * outer_corner
    down = (1.5 * narrowed - 6 * raised) * forehead + 4 * frown * inner_brow
    down += (2 * frown - 6 * smile) * mouth_corner - (4 * smile + 2 * narrowed) * cheek + 10 * jaw * chin
    down -= (0.5 * smile + 0.4 * raised) * outer_corner
    back = 3 * smile * (mouth_corner - cheek) - 1.5 * frown * inner_brow + 3 * jaw * chin
    return np.stack([outward * np.tanh(x / 8), down, back], axis=-1)


def crease_shade(person: Person, expression: Expression, x: Vectors, y: Vectors) -> Vectors:
    """The share of the light that folds of skin and the open mouth take away."""
    smile, frown, _, narrowed, jaw = expression
    face, side = person.face, np.abs(x)
    from_eye = side - person.eyes.spacing_mm / 2
    shade = 0.3 * frown * bump(side, 5, 3) * bump(y, -face.brow_mm + 2, 9)
    shade += 0.2 * (smile + narrowed) * bump(y, 10 - from_eye**2 / 55, 2) * bump(from_eye, 6, 16)
    if not person.mask:
        fold = face.nose_half_width_mm + 2 + 13 * np.tanh((y - face.nose_length_mm + 6) / 20)
        shade += 0.3 * smile * bump(side, fold, 3.5) * bump(y, face.nose_length_mm + 10, 16)
        shade += 0.9 * jaw * bump(y, face.mouth_mm, 3) * (1 - ramp(side, 12, face.mouth_half_width_mm))
    return np.asarray(shade)
