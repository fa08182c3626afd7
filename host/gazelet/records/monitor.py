"""A monitor as the desktop describes it, and which one a command means."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gazelet.errors import GazeletError
from gazelet.screen import Screen

Box = tuple[float, float, float, float]  # left, top, width, height

MM_PER_INCH = 25.4
# Projectors and televisions often give their shape in place of their size: 160 x 90 mm.
LEAST_SIDE_MM = 161.0
MADE_UP_DPI = (72, 96, 120, 144, 192)  # the last three are 96, scaled by 125, 150 and 200%


@dataclass(frozen=True)
class Monitor:
    name: str
    box: tuple[int, int, int, int]  # in the desktop's scaled units, as windows are placed
    native: Box  # in the units of the system's pointer
    desktop: Box  # all monitors together, in the same units
    screen: Screen  # in real pixels
    primary: bool = False

    @property
    def area(self) -> Box:
        """As shares of the desktop, over which an absolute mouse is spread."""
        (left, top, width, height), (x, y, across, down) = self.native, self.desktop
        return (left - x) / across, (top - y) / down, width / across, height / down

    def native_place(self, x_px: float, y_px: float, screen: Screen) -> tuple[int, int]:
        """Where the system's pointer must go, for a pixel of the calibrated screen."""
        left, top, width, height = self.native
        across, down = (x_px + 0.5) / screen.width_px, (y_px + 0.5) / screen.height_px
        return int(left + across * width), int(top + down * height)

    def describe(self) -> str:
        left, top, _, _ = self.native
        place = f"{self.screen.width_px} x {self.screen.height_px} at {left:.0f}, {top:.0f}"
        return f"{self.name}, {place}" + ", primary" * self.primary


def measured_screen(width_px: int, height_px: int, width_mm: float, height_mm: float) -> Screen:
    """Without the millimetres where the system has evidently made them up."""
    if (width_px < height_px) != (width_mm < height_mm):  # it reports them as before it was turned
        width_mm, height_mm = height_mm, width_mm
    believable = (
        max(width_mm, height_mm) >= LEAST_SIDE_MM
        and math.isclose(width_mm * height_px, height_mm * width_px, rel_tol=0.06)
        and all(abs(width_mm - width_px / dpi * MM_PER_INCH) > 0.9 for dpi in MADE_UP_DPI)
    )
    return Screen(width_px, height_px, width_mm, height_mm) if believable else Screen(width_px, height_px)


def with_diagonal(screen: Screen, inches: float) -> Screen:
    pitch_mm = inches * MM_PER_INCH / math.hypot(*screen.size_px)
    width_px, height_px = screen.width_px, screen.height_px
    return Screen(width_px, height_px, round(width_px * pitch_mm, 1), round(height_px * pitch_mm, 1))


def choose_monitor(
    monitors: Sequence[Monitor], asked: str | None, noted: str = "", calibrated: Screen | None = None
) -> Monitor:
    """The one asked for, or else the one that was calibrated. Among several it never guesses."""
    numbered = list(enumerate(monitors, 1))
    named = [each for each in monitors if each.name == noted]
    if asked:
        found = [each for n, each in numbered if asked.strip().lower() in (str(n), each.name.lower())]
        problem = f"There is no monitor {asked}."
    elif calibrated:
        # A monitor's name changes with its socket, and its pixels with its settings.
        found = named or [each for each in monitors if each.screen.size_px == calibrated.size_px]
        which = f"{noted or 'the monitor'} of {calibrated.width_px} x {calibrated.height_px}"
        problem = f"The calibration is for {which}, which is missing or cannot be told from another."
    else:
        found = named or list(monitors)
        problem = "Which monitor is the camera on?"
    if len(found) == 1:
        return found[0]
    listing = "".join(f"\n  {number}: {each.describe()}" for number, each in numbered)
    raise GazeletError(f"{problem} Give its number or name with --monitor:{listing}")
