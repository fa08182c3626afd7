"""The screen that gaze is measured on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Screen:
    width_px: int
    height_px: int
    width_mm: float | None = None
    height_mm: float | None = None

    @property
    def size_px(self) -> tuple[int, int]:
        return self.width_px, self.height_px
