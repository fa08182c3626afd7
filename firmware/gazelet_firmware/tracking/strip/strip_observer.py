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
from .mark import MarkSearch
from .search import Strip, StripSearch

WINDOW = (28.0, 40, 30)  # mm below the strip's middle, wide and high
_BLUR_MM = 1.0
_MOST_STRIPS = 6  # to try in one frame


class StripObserver(Observer):
    def __init__(self, finder: "EyeFinder | ClassicEyeFinder", window: "tuple[float, int, int]") -> None:
        self._finder, self._window = finder, window
        self._search = StripSearch()
        self._marks = MarkSearch()
        self._head, self._scratch = floats(head_pose.SIZE), floats(strip_pose.SCRATCH_SIZE)
        self._last: Strip | None = None
        self._wearer_seen = False  # Stripes without eyes under them must not hold the search.
        self.observation = Observation.blank(self._finder.crops)
        self.shut = self._finder.shut

    def reset(self) -> None:
        self._last = None
        self._finder.reset()
        self._marks.reset()

    def observe(self, frame: Frame, eyes: str) -> Detection:
        strip = self._search.near(frame, self._last) if self._last else None
        found = strip is not None and self._find_eyes(frame, strip, eyes)
        if strip is None or not (found or self._wearer_seen):
            strip, found = self._find_wearer(frame, eyes)
        self._last = strip
        if strip is None:
            return Detection()
        self._wearer_seen = found or self._wearer_seen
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
        mark = self._marks.find(frame, strip)
        values = strip.corners + (mark + (1.0,) if mark else (strip.x, strip.y, 0.0)) + strip.variances
        numbers[strip_pose.CORNERS :] = array("d", values)
        return detection

    def head_pose(self, numbers: "array[float]", params: "array[float]") -> "array[float]":
        strip_pose.estimate_head_pose(1, numbers, params, self._head, self._scratch)
        return self._head

    def _find_wearer(self, frame: Frame, eyes: str) -> "tuple[Strip | None, bool]":
        """The first strip with eyes under it, or else the first strip."""
        self._wearer_seen = False
        self._marks.reset()
        tried: list[Strip] = []
        for strip in self._search.anywhere(frame):
            if any(abs(strip.x - other.x) + abs(strip.y - other.y) < strip.width_px / 20 for other in tried):
                continue
            self._finder.reset()
            if self._find_eyes(frame, strip, eyes):
                return strip, True
            tried.append(strip)
            if len(tried) == _MOST_STRIPS:
                break
        return tried[0] if tried else None, False

    def _find_eyes(self, frame: Frame, strip: Strip, eyes: str) -> bool:
        return self._finder.find(
            frame, strip.x, strip.y, strip.span_x / WIDTH_MM, strip.span_y / WIDTH_MM, eyes
        )
