"""Rigid placements and the lens.

The room's, the camera's, the head's and the strip's frames all run x to the picture's right, y down
and z away from the camera, in millimetres. The room's origin is the screen's centre; the head's is
midway between the eyeball centres.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float64]
Floats = NDArray[np.float32]
Point = tuple[float, float]
Box = tuple[int, int, int, int]  # left, top, right, bottom; the last two are exclusive

NEAREST_MM = 20.0


def rotation(yaw_deg: float = 0.0, pitch_deg: float = 0.0, roll_deg: float = 0.0) -> Vectors:
    """Turn a face to its own right, then up, then tip its crown to its own right."""
    yaw, pitch, roll = map(math.radians, (yaw_deg, pitch_deg, roll_deg))
    turn = np.array([[math.cos(yaw), 0, math.sin(yaw)], [0, 1, 0], [-math.sin(yaw), 0, math.cos(yaw)]])
    nod = np.array([[1, 0, 0], [0, math.cos(pitch), math.sin(pitch)], [0, -math.sin(pitch), math.cos(pitch)]])
    tip = np.array([[math.cos(roll), math.sin(roll), 0], [-math.sin(roll), math.cos(roll), 0], [0, 0, 1]])
    return np.asarray(turn @ nod @ tip)


def unit(vector: Vectors) -> Vectors:
    return vector / math.hypot(*vector)


@dataclass(frozen=True)
class Placement:
    """Where a frame lies within its parent: the columns of `axes` are its x, y and z."""

    axes: Vectors
    origin: Vectors

    def to_parent(self, points: ArrayLike) -> Vectors:
        return np.asarray(points, np.float64) @ self.axes.T + self.origin

    def child(self, origin: ArrayLike, axes: Vectors | None = None) -> "Placement":
        return Placement(self.axes if axes is None else self.axes @ axes, self.to_parent(origin))

    def inverse(self) -> "Placement":
        return Placement(np.ascontiguousarray(self.axes.T), -self.origin @ self.axes)


@dataclass(frozen=True)
class Lens:
    """A pinhole with one radial term, OpenCV's k1. Whole numbers are pixel centres."""

    width: int
    height: int
    focal_px: float
    distortion: float

    def project(self, points: Vectors) -> Vectors:
        """Pixels of points in the camera's frame."""
        depth = np.maximum(points[..., 2], NEAREST_MM)
        x, y = points[..., 0] / depth, points[..., 1] / depth
        # Far outside the picture the polynomial would fold points back into it.
        scale = self.focal_px * (1 + self.distortion * np.minimum(x * x + y * y, self.max_radius_squared))
        return np.stack([x * scale + (self.width - 1) / 2, y * scale + (self.height - 1) / 2], axis=-1)

    def box_around(self, points: Vectors, margin_px: int = 3) -> Box:
        pixels = self.project(points)
        left, top = (math.floor(value) - margin_px for value in pixels.min(axis=0))
        right, bottom = (math.ceil(value) + margin_px + 1 for value in pixels.max(axis=0))
        left, top = min(max(left, 0), self.width), min(max(top, 0), self.height)
        return left, top, max(min(right, self.width), left), max(min(bottom, self.height), top)

    @property
    def max_radius_squared(self) -> float:
        """A bound on the squared tangent of any pixel's angle from the axis."""
        return 1.5 * (self.width**2 + self.height**2) / (2 * self.focal_px) ** 2

    @cached_property
    def rays(self) -> Floats:
        """x/z and y/z of each pixel's ray, shaped (height, width, 2)."""
        x, y = np.meshgrid(
            (np.arange(self.width, dtype=np.float32) - (self.width - 1) / 2) / self.focal_px,
            (np.arange(self.height, dtype=np.float32) - (self.height - 1) / 2) / self.focal_px,
        )
        bend = self.distortion * (x * x + y * y)
        scale = np.ones_like(bend)
        for _ in range(4):
            scale -= (scale + bend * scale * scale * scale - 1) / (1 + 3 * bend * scale * scale)
        return np.stack([x * scale, y * scale], axis=-1)
