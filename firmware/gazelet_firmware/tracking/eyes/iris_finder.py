"""Choosing a pair of irises. Places are in millimetres from the head's origin, along its axes."""

import math

from ...formats import observation
from ...formats.observation import EYE_SIZE, EYES
from ...imaging.frame import Frame
from ...imaging.patch import grey_of
from ...kernels.blobs import plain_pupil
from ...kernels.buffers import ZERO32
from ...kernels.viper import compiled, ptr8, ptr32
from . import detector as judge
from .crop import PictureCutter
from .proposals import Proposals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

HALF_SPACING_MM = 31.5
# The judge's log-odds. An eye behind glare still counts when the other eye vouches for its place.
# The corner of an eye can reach 4.
_CERTAIN, _LIKELY, _ALONE, _VOUCHED_FOR, _PAIR = 5.0, 2.5, 1.5, -4.0, -2.0
_PROPOSALS = 4
_MISLED_MM = 2.0
_CLEAR_OF_PUPIL_MM = 1.5


class Iris:
    def __init__(
        self, x: float, y: float, u: float, v: float, odds: float, upper_mm: float, lower_mm: float
    ) -> None:
        self.x, self.y = x, y  # in the frame
        self.u, self.v = u, v
        self.odds = odds
        self.upper_mm, self.lower_mm = upper_mm, lower_mm


@compiled
def _verdict(
    sums: ptr32, patch: ptr8, mean: int, x: float, y: float, step_x: float, step_y: float
) -> "tuple[float, float, float, float, float, float, float]":
    """How far the judge moved, its odds of an open and a shut eye, the lids, and any plain pupil's place."""
    pupil = plain_pupil(patch, judge.COLUMNS, judge.ROWS, mean)
    u, v = pupil % judge.COLUMNS - (judge.COLUMNS - 1) / 2, pupil // judge.COLUMNS - (judge.ROWS - 1) / 2
    return (
        (abs(sums[judge.MOVE_X] - ZERO32) + abs(sums[judge.MOVE_Y] - ZERO32)) / 65536,
        (sums[judge.OPEN] - ZERO32) / 65536,
        (sums[judge.SHUT] - ZERO32) / 65536,
        (sums[judge.UPPER] - ZERO32) / 65536,
        (sums[judge.LOWER] - ZERO32) / 65536,
        x + u * step_x - v * step_y if pupil >= 0 else -1.0,
        y + u * step_y + v * step_x,
    )


def _pair_odds(left: Iris, right: Iris) -> float:
    apart, skew = right.u - left.u - 2 * HALF_SPACING_MM, right.v - left.v
    return min(left.odds, 8.0) + min(right.odds, 8.0) - (apart / 6) ** 4 / 4 - (skew / 3.5) ** 4


@compiled
def _window(
    x: float, y: float, step_x: float, step_y: float, below: float, width: float, height: float, side: float
) -> "tuple[float, ...]":
    x, y = x + side * step_x - below * step_y, y + side * step_y + below * step_x
    ax, ay, dx, dy = width / 2 * step_x, width / 2 * step_y, -height / 2 * step_y, height / 2 * step_x
    top = x - ax - dx, y - ay - dy, x + ax - dx, y + ay - dy
    return top + (x + ax + dx, y + ay + dy, x - ax + dx, y - ay + dy)


@compiled
def window_corners(
    x: float, y: float, step_x: float, step_y: float, below: float, width: float, height: float
) -> "tuple[float, ...]":
    """Where the eyes are looked for, for drawing."""
    left = _window(x, y, step_x, step_y, below, width, height, -HALF_SPACING_MM)
    return left + _window(x, y, step_x, step_y, below, width, height, HALF_SPACING_MM)


class EyeFinder:
    """Looks where each iris last was, and searches its window only if it is not there."""

    def __init__(self, below_mm: float, window_width_mm: int, window_height_mm: int) -> None:
        self._below_mm = below_mm
        self._reach_u, self._reach_v = window_width_mm / 2 + 2, window_height_mm / 2 + 2
        self._judge = judge.make_judge()
        self._proposals = Proposals(window_width_mm, window_height_mm)
        self._cutter = PictureCutter()
        self.pictures = [bytearray(observation.PICTURE_SIZE) for _ in range(2)]
        self.irises: list[Iris | None] = [None, None]
        self.shut = [False, False]
        self.reset()

    def reset(self) -> None:
        self._last: list[Iris | None] = [None, None]

    def find(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, eyes: str) -> bool:
        """Set `irises` and `shut`, for a head at x, y. Says whether either iris was found."""
        self._frame, self._head = frame, (x, y, step_x, step_y)
        self.shut[0] = self.shut[1] = False
        lefts = [] if eyes == "right" else self._candidates(0)
        rights = [] if eyes == "left" else self._candidates(1)
        best: list[Iris | None] = [None, None]
        most = _PAIR
        for left in lefts:
            for right in rights:
                odds = _pair_odds(left, right)
                if odds > most:
                    most, best = odds, [left, right]
        for side in (0, 1):
            iris = best[side]
            if iris and iris.odds < 0 and self.shut[side]:
                best = [None, None]
        if best[0] is None:
            most = _ALONE if self._last[0] or self._last[1] else _LIKELY + 1
            for side, irises in enumerate((lefts, rights)):
                for iris in irises:
                    if iris.odds > most:
                        most, best = iris.odds, [None, iris] if side else [iris, None]
        self.irises = best
        for side in (0, 1):
            if best[side]:
                self._last[side], self.shut[side] = best[side], False
        return best[0] is not None or best[1] is not None

    def rebase(self, x: float, y: float, step_x: float, step_y: float) -> None:
        """Give the last frame's head a better place. The irises stay where they are in the frame."""
        self._head = (x, y, step_x, step_y)
        for iris in self.irises:
            if iris:
                iris.u, iris.v = self._in_head(iris.x, iris.y)

    def record(self, numbers: "array[float]", clear_mm: float) -> None:
        """Write the irises into an observation's numbers, and cut their pictures.

        An iris that reaches `clear_mm` is lost, and above it the pictures are blanked:
        what is worn there can slip, and must teach the seekers nothing.
        """
        _, _, step_x, step_y = self._head
        px = math.sqrt(step_x * step_x + step_y * step_y)
        for side in (0, 1):
            iris, at = self.irises[side], EYES + side * EYE_SIZE
            numbers[at + observation.SURE] = 0.0
            if iris is None or iris.v < clear_mm + _CLEAR_OF_PUPIL_MM:
                continue
            hidden_mm, picture = clear_mm - iris.v, self.pictures[side]
            if self._cutter.cut(self._frame, iris.x, iris.y, step_x, step_y, hidden_mm, picture):
                numbers[at], numbers[at + 1] = iris.x, iris.y
                numbers[at + observation.UPPER] = iris.upper_mm * px
                numbers[at + observation.LOWER] = iris.lower_mm * px
                numbers[at + observation.SURE] = 1 / (1 + math.exp(-iris.odds))

    def brightness(self) -> float:
        return grey_of(self._judge.mean)

    def _in_frame(self, u: float, v: float) -> "tuple[float, float]":
        x, y, step_x, step_y = self._head
        return x + u * step_x - v * step_y, y + u * step_y + v * step_x

    def _in_head(self, x: float, y: float) -> "tuple[float, float]":
        origin_x, origin_y, step_x, step_y = self._head
        x, y, px = x - origin_x, y - origin_y, step_x * step_x + step_y * step_y
        return (x * step_x + y * step_y) / px, (y * step_x - x * step_y) / px

    def _candidates(self, side: int) -> "list[Iris]":
        found: list[Iris] = []
        last = self._last[side]
        if last and self._consider(side, self._in_frame(last.u, last.v), found) > max(
            min(last.odds - 1, _CERTAIN), _LIKELY
        ):
            return found
        x, y = self._in_frame(HALF_SPACING_MM if side else -HALF_SPACING_MM, self._below_mm)
        self._proposals.survey(self._frame, x, y, self._head[2], self._head[3])
        for _ in range(_PROPOSALS):
            place = self._proposals.take()
            if place is None or self._consider(side, place, found) > _CERTAIN:
                break
        return found

    def _consider(self, side: int, place: "tuple[float, float]", found: "list[Iris]") -> float:
        """Add the iris at `place`, if it could be one. Returns its odds."""
        _, _, step_x, step_y = self._head
        frame, seeker, (x, y) = self._frame, self._judge, place
        for attempt in (0, 1, 2):
            moved_x, moved_y = seeker.look(frame, x, y, step_x, step_y)
            moved, odds, shut_odds, upper_mm, lower_mm, pupil_x, pupil_y = _verdict(
                seeker.sums, seeker.patch, seeker.mean, x, y, step_x, step_y
            )
            x, y = moved_x, moved_y
            if shut_odds > 1.0 and not attempt:
                self.shut[side] = True
            if odds < _VOUCHED_FOR:
                return odds
            if moved < 1.2:
                break
        else:
            odds -= 2  # It never settled.
        # A very pale iris can mislead the judge, but then its pupil is plain to see.
        if pupil_x >= 0 and (pupil_x - x) ** 2 + (pupil_y - y) ** 2 > _MISLED_MM**2 * (step_x**2 + step_y**2):
            x, y = pupil_x, pupil_y
        u, v = self._in_head(x, y)
        aside = (u if side else -u) - HALF_SPACING_MM
        in_window = abs(aside) < self._reach_u and abs(v - self._below_mm) < self._reach_v
        if not (in_window and 0 <= x < frame.width and 0 <= y < frame.height):
            return _VOUCHED_FOR
        found.append(Iris(x, y, u, v, odds, upper_mm, lower_mm))
        return odds
