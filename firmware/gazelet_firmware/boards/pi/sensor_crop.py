"""Which part of the sensor makes the frame: the sensor's mode, and a crop that follows the head."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...imaging.frame import Optics

FRAME_WIDTH, FRAME_HEIGHT = 640, 480
WIDTH = 0  # its index in picamera2's sizes
LEAST_SENSOR_SHARE = 0.55  # of its width and height: the narrower modes lose a head that leans

HEAD_SHARE = 0.45  # of the frame's width
OFF_CENTRE = 0.1
SIZE_RATIO = 1.25
SETTLE_NS = 250_000_000  # a new crop takes a few frames to arrive
WIDEN_NS = 500_000_000


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def choose_mode(modes: Sequence[dict[str, Any]], rate_hz: float) -> dict[str, Any] | None:
    """The fastest mode that sees enough. Among those that reach `rate_hz`, the one with the most bits."""
    raw = [(mode, Box(*mode["crop_limits"])) for mode in modes if "crop_limits" in mode]
    least_width = LEAST_SENSOR_SHARE * max((box.width for _, box in raw), default=0)
    least_height = LEAST_SENSOR_SHARE * max((box.height for _, box in raw), default=0)
    wide = [mode for mode, box in raw if box.width >= least_width and box.height >= least_height]
    suitable = [mode for mode in wide if mode["size"][WIDTH] >= FRAME_WIDTH]
    return max(suitable, key=lambda m: (min(m["fps"], rate_hz), m["bit_depth"], m["fps"]), default=None)


class SensorCrop:
    """Boxes are in the full sensor's pixels. `binning` is how many of those make one of the mode's."""

    def __init__(self, limits: Box, binning: int, focal_px: float | None) -> None:
        self._limits = limits
        self._binning = binning
        self._focal_px = focal_px
        self._centre = (limits.left + limits.width / 2, limits.top + limits.height / 2)
        self.wide = self.wanted = self._around(*self._centre, limits.width)
        self._changed_ns = self._seen_ns = 0

    def optics(self, crop: Box) -> Optics | None:
        if self._focal_px is None:
            return None
        scale_x, scale_y = FRAME_WIDTH / crop.width, FRAME_HEIGHT / crop.height
        x, y = self._centre
        centre_x, centre_y = (x - crop.left) * scale_x - 0.5, (y - crop.top) * scale_y - 0.5
        return Optics(self._focal_px * scale_x, centre_x, centre_y)

    def follow(self, crop: Box, outline: Sequence[float], now_ns: int) -> Box:
        """The crop to ask for, after a frame made with `crop` showed the head at `outline`, or no head.

        Without a known lens, a moved crop could not be told from a moved head.
        """
        if outline and self._focal_px is not None:
            self._seen_ns = now_ns
            scale = crop.width / FRAME_WIDTH
            xs, ys = outline[0::2], outline[1::2]
            x, y = crop.left + scale * sum(xs) / len(xs), crop.top + scale * sum(ys) / len(ys)
            ideal = self._around(x, y, scale * (max(xs) - min(xs)) / HEAD_SHARE)
            if now_ns - self._changed_ns > SETTLE_NS and _differ(ideal, self.wanted):
                self.wanted, self._changed_ns = ideal, now_ns
        elif now_ns - self._seen_ns > WIDEN_NS:
            self.wanted = self.wide
        return self.wanted

    def _around(self, x: float, y: float, width: float) -> Box:
        """In the frame's shape, inside the limits, and never so small that pixels are stretched."""
        limits, grid = self._limits, 2 * self._binning
        widest = min(limits.width, limits.height * FRAME_WIDTH // FRAME_HEIGHT)
        whole = int(min(max(width, FRAME_WIDTH * self._binning), widest)) // (4 * grid) * (4 * grid)
        height = whole * FRAME_HEIGHT // FRAME_WIDTH
        left = int(min(max(x - whole / 2 - limits.left, 0), limits.width - whole)) // grid * grid
        top = int(min(max(y - height / 2 - limits.top, 0), limits.height - height)) // grid * grid
        return Box(limits.left + left, limits.top + top, whole, height)


def _differ(one: Box, other: Box) -> bool:
    across = abs(one.left + one.width / 2 - other.left - other.width / 2) / other.width
    down = abs(one.top + one.height / 2 - other.top - other.height / 2) / other.height
    return max(across, down) > OFF_CENTRE or not 1 / SIZE_RATIO < one.width / other.width < SIZE_RATIO
