"""What confirmed looks have taught about today's gaze: an offset and gains on top of any method's mapper.

docs/reference/model.md gives the layout of its bytes.
"""

import math
import struct
from array import array

from . import look_filter
from .look_filter import MAX_HYPOTHESES, MAX_OFFSET, SIZE, VARIANCE, WEIGHT

VERSION = 1
_MAGIC = b"GZLC"
_HEADER = "<4sBf"  # magic, version, drift limit
_HEADER_BYTES = 9

# What became of a look.
USED, DOUBTED, NO_GAZE, RESTLESS, TOO_FAR = range(5)
OUTCOME_NAMES = ("used", "doubted", "no_gaze", "restless", "too_far")

LOOK_NS = 350_000_000
_RING_SIZE, _RING_STEP_NS = 400, 30_000_000  # at least the 12 s that a zoom may stay open
_CLOCK_SLACK_NS = 1_000_000
_SITTING_GAP_NS = 600_000_000_000
_WIDEST_SCATTER = 0.07  # of the screen's diagonal
_DRIFT_MARGIN = 0.5
_NOISE_PER_ERROR = 1.0  # along one axis, on a later day


class Correction:
    """`terms` is x's offset in pixels and its gains on x and y from the screen's centre, and then y's.

    `drift_limit` is the drift score above which gaze is not to be trusted. A look that was used shows the
    gaze to be right at the present score, and so raises it. `change_count` rises with each change.
    """

    def __init__(self, width_px: int, height_px: int) -> None:
        self._centre_x, self._centre_y = width_px / 2, height_px / 2
        self._diagonal_px = math.sqrt(width_px**2 + height_px**2)
        self._times_ns = array("q", bytes(8 * _RING_SIZE))
        self._xs, self._ys = array("f", bytes(4 * _RING_SIZE)), array("f", bytes(4 * _RING_SIZE))
        self._drift_score = self._error_px = 0.0
        self.change_count = 0
        self.forget_gaze()
        self.load(b"")

    def forget_gaze(self) -> None:
        self._count = self._noted_ns = 0

    def apply(
        self, x: float, y: float, time_ns: int, drift_score: float, error_px: float = 0.0
    ) -> "tuple[float, float]":
        """Corrects a frame's gaze, and remembers it and its expected error for `confirm`."""
        if not (self._count and 0 <= time_ns - self._noted_ns < _RING_STEP_NS):
            at = self._count % _RING_SIZE
            self._times_ns[at] = self._noted_ns = time_ns
            self._xs[at], self._ys[at], self._drift_score = x, y, drift_score
            self._count, self._error_px = self._count + 1, error_px
        return self.corrected(x, y) if self._hypotheses else (x, y)

    def corrected(self, x: float, y: float) -> "tuple[float, float]":
        offset_x, xx, xy, offset_y, yx, yy = self.terms
        across, down = x - self._centre_x, y - self._centre_y
        return x + offset_x + xx * across + xy * down, y + offset_y + yx * across + yy * down

    def uncorrected(self, x: float, y: float) -> "tuple[float, float]":
        offset_x, xx, xy, offset_y, yx, yy = self.terms
        across, down = x - self._centre_x - offset_x, y - self._centre_y - offset_y
        determinant = (1 + xx) * (1 + yy) - xy * yx  # at least 0.2, since the gains are bounded
        return (
            self._centre_x + ((1 + yy) * across - xy * down) / determinant,
            self._centre_y + ((1 + xx) * down - yx * across) / determinant,
        )

    def confirm(
        self, x_px: float, y_px: float, time_ns: int, duration_ns: int = LOOK_NS, deliberate: bool = False
    ) -> int:
        """The eyes rested on this point for `duration_ns` up to `time_ns`. Returns what became of the look.

        A `deliberate` look is believed by itself, however far out it shows the gaze to be.
        """
        start_ns, end_ns = time_ns - duration_ns - _CLOCK_SLACK_NS, time_ns + _CLOCK_SLACK_NS
        held = [at for at in range(min(self._count, _RING_SIZE)) if start_ns <= self._times_ns[at] <= end_ns]
        if not held:
            return NO_GAZE
        xs, ys, unit = [self._xs[at] for at in held], [self._ys[at] for at in held], self._diagonal_px
        x, y = _median(xs), _median(ys)
        if _median([(a - x) ** 2 + (b - y) ** 2 for a, b in zip(xs, ys)]) > (_WIDEST_SCATTER * unit) ** 2:
            return RESTLESS
        miss = (x_px - x) / unit, (y_px - y) / unit
        gaze = (x - self._centre_x) / unit, (y - self._centre_y) / unit
        if not all(abs(part) < 1.5 * MAX_OFFSET for part in miss) or abs(gaze[0]) + abs(gaze[1]) > 2:
            return TOO_FAR
        new_sitting = self._confirmed_ns is None or abs(time_ns - self._confirmed_ns) > _SITTING_GAP_NS
        before = self._hypotheses or look_filter.sound_calibration()
        noise = 0.0 if deliberate else _NOISE_PER_ERROR * self._error_px / unit
        hypotheses, believed = look_filter.update(before, gaze, miss, new_sitting, deliberate, noise)
        self._adopt(hypotheses, max(1.0, self._drift_score + _DRIFT_MARGIN) if believed else self.drift_limit)
        self._confirmed_ns: int | None = time_ns
        return USED if believed else DOUBTED

    def to_bytes(self) -> bytes:
        """Empty while nothing has been learned."""
        if not self._hypotheses:
            return b""
        numbers = array("f", [number for each in self._hypotheses for number in each])
        return struct.pack(_HEADER, _MAGIC, VERSION, self.drift_limit) + bytes(numbers)

    def load(self, packed: bytes) -> None:
        """Raises ValueError, and changes nothing, unless the bytes are from `to_bytes`."""
        hypotheses, drift_limit = _unpack(packed) if packed else ([], 1.0)
        self._adopt(hypotheses, drift_limit)
        self._confirmed_ns = None

    def _adopt(self, hypotheses: "list[list[float]]", drift_limit: float) -> None:
        self._hypotheses, self.drift_limit = hypotheses, drift_limit
        terms = look_filter.estimate(hypotheses) if hypotheses else [0.0] * 6
        self.terms = tuple(term if at % 3 else term * self._diagonal_px for at, term in enumerate(terms))
        self.change_count += 1


def _unpack(packed: bytes) -> "tuple[list[list[float]], float]":
    if packed[:4] != _MAGIC or len(packed) < _HEADER_BYTES:
        raise ValueError("That is not a gazelet correction.")
    _, version, drift_limit = struct.unpack_from(_HEADER, packed)
    if version != VERSION:
        raise ValueError(f"The correction has version {version}, and this gazelet reads version {VERSION}.")
    count, extra = divmod(len(packed) - _HEADER_BYTES, 4 * SIZE)
    if not extra and 0 < count <= MAX_HYPOTHESES and 1 <= drift_limit < 100:
        numbers = list(array("f", packed[_HEADER_BYTES:]))
        hypotheses = [numbers[at : at + SIZE] for at in range(0, len(numbers), SIZE)]
        if all(abs(number) < 100 for number in numbers) and _is_usable(hypotheses):
            return hypotheses, drift_limit
    raise ValueError("The correction is damaged.")


def _is_usable(hypotheses: "list[list[float]]") -> bool:
    return hypotheses[0][WEIGHT] > 0.01 and all(each[WEIGHT] >= 0 < each[VARIANCE] for each in hypotheses)


def _median(values: "list[float]") -> float:
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
