"""Confirmed looks and the correction that they teach, as programs give and see them."""

from typing import NamedTuple

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet_firmware.tracking.correction import LOOK_NS, Correction

LOOK_S, LONGEST_LOOK_S = LOOK_NS / 1e9, 10.0


class Look(NamedTuple):
    """The eyes rested on this point for `duration_s`, up to `time_s`."""

    x_px: float
    y_px: float
    time_s: float
    duration_s: float = LOOK_S
    deliberate: bool = False

    def checked(self) -> "Look":
        numbers = self.x_px, self.y_px, self.time_s, self.duration_s
        if not (
            abs(self.x_px) < 1e6
            and abs(self.y_px) < 1e6
            and abs(self.time_s) < 4e9
            and 0 <= self.duration_s <= LONGEST_LOOK_S
        ):
            raise GazeletError(
                f"Cannot confirm a look with x_px, y_px, time_s and duration_s of {numbers}. Give screen "
                f"pixels, a time on the samples' clock, and 0 to {LONGEST_LOOK_S:.0f} s."
            )
        return self


def describe_correction(packed: bytes, screen: Screen) -> str:
    """For logs: docs/research/logs.md defines the six numbers."""
    correction = Correction(*screen.size_px)
    try:
        correction.load(packed)
    except ValueError:  # from later firmware
        return "unknown"
    return " ".join(f"{term:.4f}" if at % 3 else f"{term:.1f}" for at, term in enumerate(correction.terms))
