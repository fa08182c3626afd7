"""The screen, camera, strip and light around the person."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.simulator.geometry import Lens, Placement, Point, Vectors, rotation

StripKind = Literal["absent", "flat", "marked"]
PAPER_SCREEN = Screen(640, 480, 406, 305)
WIDE_SCREEN = Screen(1920, 1080, 531, 299)


@dataclass(frozen=True)
class Light:
    level: float = 1.0  # exposure: 1 is good, 0.1 is dim, 2 clips the white bands
    azimuth_deg: float = -25.0  # of the lamp, toward the picture's right
    elevation_deg: float = 25.0
    ambient: float = 0.45  # the share that comes from all round
    unevenness: float = 0.1  # the picture's sides are 1 - this and 1 + this times as bright
    lamp_radius_deg: float = 6.0  # sets the size of its reflections; a window has about 20
    screen: float = 0.0  # light from the screen, on top of the rest, which add up to 1

    @property
    def direction(self) -> Vectors:
        """Toward the lamp, in the room's frame."""
        return -rotation(-self.azimuth_deg, self.elevation_deg)[:, 2]


@dataclass(frozen=True)
class Rig:
    screen: Screen = PAPER_SCREEN
    frame_width: int = 640
    frame_height: int = 480
    focal_px: float | None = None  # None: 900 at 640 x 480, and at least that view at other sizes
    distortion: float = -0.05  # OpenCV's k1
    known_optics: bool = True  # False withholds the focal length from frames, as a webcam does
    colour: bool = False
    blur_px: float = 0.6  # the Gaussian's sigma
    noise: float = 1.0  # 1 is about 1.5 grey levels at mid grey
    camera_above_mm: float = 15.0  # the screen's top edge; negative is lower
    camera_right_mm: float = 0.0  # of the screen's middle, as the person sees it
    distance_mm: float = 490.0  # from the screen to the resting eyes
    eyes_below_top_mm: float = 90.0
    strip: StripKind = "marked"
    strip_sagitta_mm: float = 0.0  # how far the ends bend back toward the head
    light: Light = Light()
    blinds: bool = False

    def __post_init__(self) -> None:
        if self.strip not in get_args(StripKind):
            raise GazeletError(f"There is no {self.strip!r} strip. Choose from {get_args(StripKind)}.")
        if min(self.frame_width, self.frame_height) < 16 or self.lens.focal_px <= 0:
            raise GazeletError(
                "The simulated camera needs frames of 16 px or more and a positive focal length."
            )
        if abs(self.distortion) * self.lens.max_radius_squared > 0.18:
            raise GazeletError(
                f"A distortion of {self.distortion} folds the corners of this picture. "
                f"Keep it within {0.18 / self.lens.max_radius_squared:.2f} of zero."
            )

    @cached_property
    def lens(self) -> Lens:
        usual = 900 * min(self.frame_width / 640, self.frame_height / 480)
        focal_px = usual if self.focal_px is None else self.focal_px
        return Lens(self.frame_width, self.frame_height, focal_px, self.distortion)

    @property
    def screen_size_mm(self) -> Point:
        """A screen of unknown size is taken to be as wide as the paper's, with square pixels."""
        width_mm = self.screen.width_mm or 406.0
        return width_mm, self.screen.height_mm or width_mm * self.screen.height_px / self.screen.width_px

    @cached_property
    def seat(self) -> Vectors:
        """The resting place of the eyes in the room."""
        return np.array([0.0, self.eyes_below_top_mm - self.screen_size_mm[1] / 2, self.distance_mm])

    @cached_property
    def camera(self) -> Placement:
        """The camera in the room, aimed at the seat."""
        origin = np.array([-self.camera_right_mm, -self.screen_size_mm[1] / 2 - self.camera_above_mm, 0.0])
        x, y, z = self.seat - origin
        return Placement(
            rotation(math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))), origin
        )

    def to_room(self, x_px: float, y_px: float) -> Vectors:
        width_mm, height_mm = self.screen_size_mm
        x, y = x_px / self.screen.width_px - 0.5, y_px / self.screen.height_px - 0.5
        return np.array([-x * width_mm, y * height_mm, 0.0])

    def to_screen_mm(self, point: Vectors) -> tuple[float, float, float]:
        """Right and down from the screen's top left corner as the person sees it, and out toward them."""
        width_mm, height_mm = self.screen_size_mm
        return float(width_mm / 2 - point[0]), float(height_mm / 2 + point[1]), float(point[2])

    def to_screen_px(self, point: Vectors) -> Point:
        width_mm, height_mm = self.screen_size_mm
        x, y, _ = self.to_screen_mm(point)
        return x / width_mm * self.screen.width_px, y / height_mm * self.screen.height_px
