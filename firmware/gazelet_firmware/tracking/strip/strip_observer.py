"""From a frame to an observation of a wearer of the strip."""

from array import array

from ...formats import head_pose
from ...formats.observation import STEP_X, STEP_Y, Observation
from ...formats.reading import EYES_LOST, state_without_eyes
from ...formats.strip_dimensions import WIDTH_MM
from ...imaging.frame import Frame
from ...kernels.buffers import floats
from ..baselines.strip_paper import ClassicEyeFinder
from ..eyes.iris_finder import EyeFinder, window_corners
from ..stages import Detection, Observer
from . import strip_pose
from .any_roll import AnyRollSearch
from .mark import MarkSearch
from .search import Strip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

WINDOW = (28.0, 40, 30)  # mm below the strip's middle, wide and high
_BLUR_MM = 1.0
_MOST_STRIPS = 6  # to try in one frame
_WEARER_SCORE = 2.0  # Eyes as plain as this settle which strip is worn, and which way up.


class StripObserver(Observer):
    def __init__(self, finder: "EyeFinder | ClassicEyeFinder", window: "tuple[float, int, int]") -> None:
        self._finder, self._window = finder, window
        self._search = AnyRollSearch()
        self._marks = MarkSearch()
        self._head, self._scratch = floats(head_pose.SIZE), floats(strip_pose.SCRATCH_SIZE)
        self._last: Strip | None = None
        self._span = (1.0, 0.0)  # the last wearer's
        self._wearer_seen = False  # Stripes without eyes under them must not hold the search.
        self.observation = Observation.blank(self._finder.crops)
        self.shut = self._finder.shut

    def reset(self) -> None:
        self._last, self._span = None, (1.0, 0.0)
        self._finder.reset()
        self._marks.reset()

    def observe(self, frame: Frame, eyes: str) -> Detection:
        strip = self._search.near(frame, self._last) if self._last else None
        found = strip is not None and self._find_eyes(frame, strip, eyes)
        if strip is None or not self._wearer_seen:
            strip, found = self._find_wearer(frame, eyes, strip)
        self._last = strip
        if strip is None:
            return Detection()
        step_x, step_y = strip.span_x / WIDTH_MM, strip.span_y / WIDTH_MM
        windows = window_corners(strip.x, strip.y, step_x, step_y, *self._window)
        detection = Detection(strip.outline(), windows, self._finder.brightness())
        if not found:
            detection.reason = state_without_eyes(self.shut, eyes)
            return detection
        numbers = self.observation.numbers
        numbers[STEP_X], numbers[STEP_Y] = step_x, step_y
        self._finder.record(numbers, 2.5 * strip.band_px / strip.width_px * WIDTH_MM + _BLUR_MM)
        if self.observation.has_eye(0) or self.observation.has_eye(1):
            detection.observation = self.observation
        else:
            detection.reason = EYES_LOST
        values = strip.corners + self._marks.find(frame, strip) + strip.variances
        numbers[strip_pose.CORNERS :] = array("d", values)
        return detection

    def head_pose(self, numbers: "array[float]", params: "array[float]") -> "array[float]":
        strip_pose.estimate_head_pose(1, numbers, params, self._head, self._scratch)
        return self._head

    def _find_wearer(self, frame: Frame, eyes: str, followed: "Strip | None") -> "tuple[Strip | None, bool]":
        """The strip, and the way up, with the plainest eyes under it; and whether either of them is open."""
        self._marks.reset()
        best, most = None, -float("inf")
        for strip in self._candidates(frame, followed):
            self._finder.reset()
            found = self._find_eyes(frame, strip, eyes)
            score = self._finder.wearer_score()
            self._wearer_seen = found and score > _WEARER_SCORE
            if self._wearer_seen:
                self._span = strip.span_x, strip.span_y
                return strip, True
            if score > most:
                best, most = strip, score
        self._finder.reset()
        return best, best is not None and self._find_eyes(frame, best, eyes)

    def _candidates(self, frame: Frame, followed: "Strip | None") -> "Iterator[Strip]":
        """Each strip both ways up, the last wearer's way first."""
        tried: list[Strip] = []
        for strips in ([followed] if followed else [], self._search.anywhere(frame)):
            for strip in strips:
                if any(abs(strip.x - each.x) + abs(strip.y - each.y) < strip.width_px / 20 for each in tried):
                    continue
                alike = strip.span_x * self._span[0] + strip.span_y * self._span[1] >= 0
                yield from (strip, strip.turned_over()) if alike else (strip.turned_over(), strip)
                tried.append(strip)
                if len(tried) == _MOST_STRIPS:
                    return

    def _find_eyes(self, frame: Frame, strip: Strip, eyes: str) -> bool:
        return self._finder.find(
            frame, strip.x, strip.y, strip.span_x / WIDTH_MM, strip.span_y / WIDTH_MM, eyes
        )
