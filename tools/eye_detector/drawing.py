"""Flat drawings of one eye, far more varied than real ones, for training the eye detector.

Everything is in millimetres from the middle of the opening between the lids.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

COLUMNS, ROWS = 72, 56  # of the finished picture, at 1 mm a pixel
_FINE = 2
_X = ((np.arange(COLUMNS * _FINE, dtype=np.float32) + 0.5) / _FINE - COLUMNS / 2)[None, :]
_Y = ((np.arange(ROWS * _FINE, dtype=np.float32) + 0.5) / _FINE - ROWS / 2)[:, None]
Field = NDArray[Any]  # of float32


@dataclass(frozen=True)
class Drawing:
    grey: NDArray[np.uint8]
    iris: tuple[float, float]  # column and row
    middle: float  # the column half-way between the corners
    lids: tuple[float, float]  # from the iris's centre up to one lid and down to the other
    covered: bool  # there is no eye to see, open or shut


class _Canvas:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.skin = self.between(0.3, 0.75)
        self.grey: Field = self.skin * (1 + self.between(0, 0.06) * self.clouds(5))

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def clouds(self, size_mm: float) -> Field:
        shape = (int(ROWS / size_mm) + 2, int(COLUMNS / size_mm) + 2)
        coarse = self.rng.standard_normal(shape, np.float32)
        return np.asarray(cv2.resize(coarse, (_X.size, _Y.size), interpolation=cv2.INTER_CUBIC), np.float32)

    def paint(self, cover: Field, grey: "float | Field") -> None:
        self.grey = self.grey + cover * (grey - self.grey)

    def shade(self, cover: Field, gain: float) -> None:
        self.grey = self.grey * (1 + (gain - 1) * cover)


def _inside(depth_mm: Field, softness_mm: float = 0.5) -> Field:
    return np.clip(depth_mm / softness_mm + 0.5, 0, 1)


def _blob(x: float, y: float, width: float, height: float) -> Field:
    return np.exp(-(((_X - x) / width) ** 2)) * np.exp(-(((_Y - y) / height) ** 2))


def _draw_eye(canvas: _Canvas, shut: bool) -> tuple[float, float, float, float]:
    between, chance = canvas.between, canvas.chance
    half, radius = between(10.5, 16), between(4.7, 6.6)
    across = _X / half
    arch = np.maximum(1 - across**2, -0.6)
    along = _inside(half - np.abs(_X), 2.5)
    tilt = between(-0.16, 0.16) * _X
    down = between(1.2, 5)
    up = between(-down, 0.8 - down) if shut else between(3.0, 12.5) - down
    upper = tilt - up * arch * (1 + between(-0.35, 0.35) * across)
    lower = tilt + down * arch * (1 + between(-0.3, 0.3) * across)
    x = float(np.clip(canvas.rng.normal(0, 0.3), -0.68, 0.68)) * half
    column = int((x + COLUMNS / 2) * _FINE)
    top, bottom = float(upper[0, column]), float(lower[0, column])
    y = max(min(bottom - radius * between(0.45, 1.2), top + radius * between(0.6, 1.1)), top - 0.6)

    canvas.shade(_blob(0, between(-5, 0), between(13, 24), between(6, 13)), between(0.45, 1.05))
    for side in (-1, 1):
        canvas.shade(_blob(side * half, between(-4, 2), between(3, 7), between(3, 9)), between(0.55, 1.25))
    crease = tilt - (max(up, 2.5) + between(1.5, 5)) * np.maximum(1 - (across / 1.2) ** 2, -0.6)
    canvas.shade(_inside(between(0.2, 0.9) - np.abs(_Y - crease), 1.2) * along, between(0.55, 1.1))
    canvas.shade(_inside(1 - np.abs(_Y - lower - between(2.5, 7)), 2.5) * along, between(0.75, 1.15))

    ball = canvas.skin * between(0.65, 1.35 if chance(0.7) else 2.3) * (1 - between(0, 0.55) * across**2)
    reach = np.sqrt(((_X - x) / between(0.86, 1.03)) ** 2 + (_Y - y) ** 2)
    iris = float(ball[0, column]) * (between(0.4, 0.78) if chance(0.4) else between(0.08, 0.4))
    ring = 1 - between(0, 0.4) * _inside(reach - radius + 1, 1.2)
    eye = ball + _inside(radius - reach, between(0.4, 1.2)) * (iris * ring - ball)
    eye = eye + _inside(between(1.1, 3) - reach) * (min(iris, between(0.03, 0.14)) - eye)
    for _ in range(canvas.rng.integers(3)):
        glint = _blob(x + between(-3, 3), y + between(-3, 2), between(0.3, 1.1), between(0.3, 1))
        eye = eye + between(0.2, 1) * glint
    eye = eye * (1 - between(0, 0.6) * np.exp(-np.maximum(_Y - upper, 0) / between(0.8, 3)))
    canvas.paint(_inside(_Y - upper) * _inside(lower - _Y, 0.9) * _inside(half - np.abs(_X)), eye)

    made_up = chance(0.3)
    lashes = between(0.6, 1.7) if made_up else between(0.25, 0.9)
    lashes_mm = lashes * (1 + between(-0.6, 0.6) * across + 0.2 * canvas.clouds(1.5))
    lash_line = _inside(lashes_mm - np.abs(_Y - upper + (-0.6 if shut else 0.6) * lashes), between(0.6, 1.6))
    canvas.shade(lash_line * along, between(0.1, 0.4) if made_up else between(0.2, 0.75))
    lower_line = _inside(0.5 * lashes_mm - np.abs(_Y - lower - between(0.4, 1.3)), 1.2)
    canvas.shade(lower_line * along, between(0.3, 0.9) if made_up else between(0.7, 1.2))
    if made_up:
        corner = _blob(half * (0.9 if chance(0.5) else -0.9), between(-2, 1), between(2, 5), between(2, 4))
        canvas.shade(corner, between(0.2, 0.8))
    return x, y, y - top, bottom - y


def _draw_surroundings(canvas: _Canvas) -> None:
    between, chance = canvas.between, canvas.chance
    middle = between(-6, 6)
    brow = between(-22, -10) + between(0, 0.014) * (_X - middle) ** 2 + between(-0.15, 0.15) * _X
    hair = _inside(between(1.5, 4.5) + 0.7 * canvas.clouds(3) - np.abs(_Y - brow), between(1, 4))
    canvas.shade(hair * _inside(between(15, 26) - np.abs(_X - middle), 7), between(0.2, 0.95))
    if chance(0.6):
        side = _X * (1 if chance(0.5) else -1) + between(-0.3, 0.3) * _Y + canvas.clouds(7)
        edge = between(17, 30)
        canvas.paint(_inside(side - edge, between(1, 6)), between(0.03, 0.3) * (1 + 0.3 * canvas.clouds(3)))
        canvas.paint(_inside(side - edge - between(0, 12), 1), between(0.05, 1.3))
    if chance(0.55):
        power, height = between(2, 5), between(10, 20)
        reach = np.abs((_X - between(-8, 8)) / between(20, 27)) ** power
        reach = (reach + np.abs((_Y - between(-3, 8)) / height) ** power) ** (1 / power)
        rim = _inside(between(0.3, 2) - height * np.abs(reach - 1))
        canvas.paint(rim, between(0.02, 0.25) if chance(0.7) else np.abs(0.6 + 0.4 * canvas.clouds(5)))
        for sign in (-1, 1):  # a hinge, a nose pad, or the face's edge as the lens shifts it
            fitting = _blob(sign * between(16, 27), between(-8, 6), between(1.5, 5), between(1.5, 7))
            canvas.shade(np.minimum(fitting * between(1, 3), 1), between(0.1, 1.5))
        for _ in range(canvas.rng.integers(4)):
            glare = _blob(between(-20, 20), between(-12, 12), between(1, 11), between(1, 8))
            glare = np.minimum(glare * between(1, 3), 1) * np.abs(1 + between(0, 0.4) * canvas.clouds(2.5))
            canvas.grey = np.sqrt(canvas.grey**2 + between(0, 0.75) ** 2 * glare)
    if chance(0.4):
        depth = between(-24, -3.5) - _Y
        canvas.paint(_inside(depth), between(0.4, 1.2) * (1 - 0.8 * (depth % 8 > 4).astype(np.float32)))


def _draw_clutter(canvas: _Canvas) -> None:
    """Fingers, stripes or blotches."""
    between = canvas.between
    if canvas.chance(0.6):
        turn = between(0, np.pi)
        across = _X * float(np.cos(turn)) + _Y * float(np.sin(turn)) + between(0, 2) * canvas.clouds(14)
        period = between(4, 24)
        stripes = _inside(between(0.05, 0.3) * period - np.abs(across % period - period / 2), between(0.5, 4))
        canvas.shade(stripes, between(0.1, 0.9))
    if canvas.chance(0.5):
        blotches = _inside(canvas.clouds(between(3, 20)) - between(0, 1), between(0.1, 2))
        canvas.shade(blotches, between(0.2, 1.6))


def draw(rng: np.random.Generator) -> Drawing:
    canvas = _Canvas(rng)
    between = canvas.between
    covered = canvas.chance(0.08)
    x = y = upper = lower = 0.0
    if covered:
        _draw_clutter(canvas)
    else:
        x, y, upper, lower = _draw_eye(canvas, shut=canvas.chance(0.25))
    _draw_surroundings(canvas)
    grey = canvas.grey * np.exp(between(0, 0.25) * canvas.clouds(22) + between(-0.012, 0.012) * _X)
    soft = cv2.GaussianBlur(grey, (0, 0), _FINE * (0.2 + 1.3 * rng.random() ** 2))
    small = np.maximum(cv2.resize(soft, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA), 0)
    if canvas.chance(0.3):
        small = small + between(0, 1.2) * (small - cv2.GaussianBlur(small, (0, 0), 1.5))  # webcam sharpening
    level = float(np.exp(between(np.log(28), np.log(250))))
    small = level * (np.maximum(small, 0) / canvas.skin) ** between(0.6, 1.4) + between(0, 14)
    small = small + between(0.3, 1.5 + level / 60) * rng.standard_normal(small.shape)
    iris = (x + (COLUMNS - 1) / 2, y + (ROWS - 1) / 2)
    picture = np.clip(small + 0.5, 0, 255).astype(np.uint8)
    return Drawing(picture, iris, (COLUMNS - 1) / 2, (upper, lower), covered)


def draw_leaves(rng: np.random.Generator, side: int) -> NDArray[np.uint8]:
    """Clutter with the statistics of a photograph: the dead leaves model (Lee, Mumford and Huang 2001)."""
    grey = np.full((2 * side, 2 * side), 128, np.uint8)
    mean, spread = rng.uniform(60, 180), rng.uniform(15, 90)
    lean, disorder, roundness = rng.normal(0, 20), rng.choice([1, 50]), rng.random()
    for _ in range(side * side // 60):
        x, y = rng.integers(2 * side, size=2).tolist()
        size, shade = min(3 / rng.random() ** 0.7, 90), float(np.clip(rng.normal(mean, spread), 0, 255))
        box = ((x, y), (size * rng.uniform(0.5, 5), size * rng.uniform(0.5, 2.5)), rng.normal(lean, disorder))
        if rng.random() < roundness:
            cv2.ellipse(grey, box, (shade,), -1)
        else:
            cv2.fillConvexPoly(grey, cv2.boxPoints(box).astype(np.int32), (shade,))
    if rng.random() < 0.4:  # Spots on a plain or a striped ground.
        period, rows = rng.uniform(1, 9), np.arange(2 * side)[:, None]
        grey[:] = np.clip(
            mean + rng.uniform(0, 0.5) * (grey - mean) + spread * rng.random() * np.sin(rows / period), 0, 255
        )
        for x, y in rng.integers(2 * side, size=(side, 2)).tolist():
            spot = ((x, y), rng.uniform(6, 26, 2).tolist(), rng.normal(0, 50))
            cv2.ellipse(grey, spot, (mean * rng.uniform(0, 0.7),), -1)
    soft = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.5, 3.5))
    return np.asarray(cv2.resize(soft, (side, side), interpolation=cv2.INTER_AREA), np.uint8)


def draw_reflections(rng: np.random.Generator, side: int) -> Field:
    """What spectacles mirror, in linear light: windows with their bars, lamps, and highlights along rims."""
    light = np.zeros((2 * side, 2 * side), np.float32)
    for _ in range(side * side // 130):
        x, y = rng.integers(2 * side, size=2).tolist()
        kind, power = rng.random(), rng.uniform(0.15, 1) ** 2
        if kind < 0.2:
            width, height, lean = rng.uniform(3, 20), rng.uniform(5, 30), rng.normal(0, 12)
            for pane in range(rng.integers(1, 4)):
                box = ((x + pane * (width + 2), y), (width, height), lean)
                cv2.fillConvexPoly(light, cv2.boxPoints(box).astype(np.int32), (power * rng.random(),))
        elif kind < 0.8:
            cv2.ellipse(
                light, ((x, y), rng.uniform(1, (10, 6)).tolist(), rng.normal(0, 40)), (2 * power,), -1
            )
        else:
            axes, start = rng.integers((15, 8), (60, 35)).tolist(), rng.uniform(0, 360)
            cv2.ellipse(light, (x, y), axes, 0, start, start + rng.uniform(15, 80), (power,), 2)
    soft = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.6, 2.5))
    return np.asarray(cv2.resize(soft, (side, side), interpolation=cv2.INTER_AREA))
