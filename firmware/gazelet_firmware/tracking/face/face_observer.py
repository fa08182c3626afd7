"""From a frame to an observation of a bare face.

Each frame's irises are found afresh near the last ones, and set the head's frame, so nothing drifts.
"""

import math
from array import array
from collections.abc import Callable

from ...formats import observation as seen
from ...formats.observation import STEP_X, STEP_Y, Observation
from ...formats.reading import UNCALIBRATED, Reading, state_without_eyes
from ...imaging.frame import Frame
from ...imaging.patch import LOG_TONES, Patch
from ..eyes.iris_finder import HALF_SPACING_MM, EyeFinder, window_corners
from .detection import Face
from .rough_pose import MIDDLE, place_heads
from .search_schedule import Scout

Head = tuple[float, float, float, float]  # x and y between the irises, and a millimetre from left to right

_WINDOW = (0.0, 40, 36)  # mm below the head's origin, wide and high
_OUTLINE = ((-70, -50), (70, -50), (70, 110), (-70, 110))
_NOTHING_WORN_MM = -100.0
_WIDEST_ROLL, _LEAST_STEP_PX = math.radians(40), 0.4
# The detector knows roll and size only roughly.
_GUESSES = ((0, 1), (0, 0.86), (0, 1.16), (0.2, 1), (-0.2, 1))
# A pair of eyes' score is near the judge's log-odds for the worse of them.
_SURE, _CERTAIN, _DROP = 3.0, 6.0, 2.0
_LEAST = (4.0, 2.0, 0.5, -1.5)  # for a face with one hit of the detector, two...
# In frames: between asking the slow detector again, and the longest blink.
_PATIENCE, _LONGEST_BLINK = 4, 90
_LONG_GAP_NS = 120_000_000  # At so few frames a second, every doubt is worth a search.
_STRANGER_MISFIT, _STRANGER_FRAMES = 0.5, 30


class FaceObserver:
    """`misfit_of`, if set, says how unlike the calibrated person the current observation is."""

    def __init__(self) -> None:
        self._scout = Scout()
        self._finder = EyeFinder(*_WINDOW)
        self._face = Patch(seen.FACE_COLUMNS, seen.FACE_ROWS, LOG_TONES)
        self.observation = Observation.blank([*self._finder.pictures, self._face.pixels])
        self.shut = self._finder.shut
        self.misfit_of: Callable[[Frame], float] | None = None
        self.reset()

    def reset(self) -> None:
        self._head: Head | None = None
        self._recent: Head | None = None  # outlasts the head
        self._unsure_frames = self._followed_frames = self._time_ns = 0
        self._scout.reset()
        self._finder.reset()

    def observe(self, frame: Frame, eyes: str, reading: Reading) -> None:
        last, last_score = self._head, self._score()
        found = last is not None and self._follow(frame, last)
        steady = last and self._head and _change(last, self._head) < 0.1
        if last and found and steady and all(iris and iris.odds > _SURE for iris in self._finder.irises):
            self._unsure_frames = 0
            self._followed_frames += 1
            if self._followed_frames % _STRANGER_FRAMES == 0 and self._misfit(frame) > _STRANGER_MISFIT:
                found = self._search(frame, last, following=True, everyone=True)
        else:
            blinking = not found and any(self.shut)
            due = self._unsure_frames % (_PATIENCE if found else 2) == blinking
            worse = not blinking and not (steady and self._score() > last_score - _DROP)
            if last is None or due or worse or frame.captured_ns - self._time_ns > _LONG_GAP_NS:
                found = self._search(frame, last, following=found, everyone=False)
            self._unsure_frames += 1
        self._time_ns = frame.captured_ns
        if self._head:
            self._recent = self._head
            self._report(frame, self._head, eyes, reading, found=found)

    def place_head(self, numbers: "array[float]", person: "array[float]", head: "array[float]") -> None:
        place_heads(1, numbers, person, head)

    def _report(self, frame: Frame, head: Head, eyes: str, reading: Reading, *, found: bool) -> None:
        x, y, step_x, step_y = head
        reading.outline = tuple(
            part for u, v in _OUTLINE for part in (x + u * step_x - v * step_y, y + u * step_y + v * step_x)
        )
        reading.windows = window_corners(*head, *_WINDOW)
        reading.brightness = self._finder.brightness()
        if eyes != "auto":  # The other eye still sets the head's size and roll.
            self._finder.irises[eyes == "left"] = None
        if found and any(self._finder.irises):
            reading.state = UNCALIBRATED
            self._record(frame, head)
        else:
            reading.state = state_without_eyes(self.shut, eyes)

    def _record(self, frame: Frame, head: Head) -> None:
        numbers = self.observation.numbers
        numbers[MIDDLE], numbers[MIDDLE + 1], numbers[STEP_X], numbers[STEP_Y] = head
        self._finder.record(numbers, _NOTHING_WORN_MM)
        x, y, step_x, step_y = head
        x, y, step = x - seen.FACE_BELOW_MM * step_y, y + seen.FACE_BELOW_MM * step_x, seen.FACE_STEP_MM
        self._face.cut(frame, x, y, step * step_x, step * step_y)

    def _misfit(self, frame: Frame) -> float:
        if not (self.misfit_of and self._head):
            return 0.0
        self._record(frame, self._head)
        return self.misfit_of(frame)

    def _score(self) -> float:
        worse, better = sorted(min(iris.odds, 10.0) if iris else -3.0 for iris in self._finder.irises)
        return 0.75 * worse + 0.25 * better

    def _follow(self, frame: Frame, head: Head) -> bool:
        """Look for the eyes of a head, and move it to them."""
        self._finder.find(frame, *head, "auto")
        left, right = self._finder.irises
        _, _, step_x, step_y = head
        if left and right:
            step_x, step_y = (
                (right.x - left.x) / 2 / HALF_SPACING_MM,
                (right.y - left.y) / 2 / HALF_SPACING_MM,
            )
        iris, aside = (left, HALF_SPACING_MM) if left else (right, -HALF_SPACING_MM)
        if iris is None or abs(math.atan2(step_y, step_x)) > _WIDEST_ROLL or step_x < _LEAST_STEP_PX:
            return False
        self._head = (iris.x + aside * step_x, iris.y + aside * step_y, step_x, step_y)
        self._finder.rebase(*self._head)
        return True

    def _search(self, frame: Frame, last: Head | None, *, following: bool, everyone: bool) -> bool:
        """Ask the detector. Unless `everyone` is to be compared, a face at the last place has first claim."""
        if self._scout.rests():
            return False
        shut, followed, followed_score = list(self.shut), self._head, self._score()
        plain_eye = following and max(iris.odds for iris in self._finder.irises if iris) > _CERTAIN
        faces = self._scout.faces(frame, None if everyone else self._recent and _as_face(self._recent))
        near = [face for face in faces if last and math.dist(face[:2], last[:2]) < 1.5 * face.apart]
        best = followed if following and (near or plain_eye) else None
        # A face that the detector misses may still be followed at the wrong size.
        for face in near or ([_as_face(best)] if best else []):
            best, followed_score = self._acquire(frame, face, best, followed_score if best else -math.inf)
        if everyone or not (best or near):
            heads = [self._acquire(frame, face, None, -math.inf)[0] for face in faces if face not in near]
            best = self._likeliest(frame, [head for head in (best, *heads) if head])
        if best or near:
            self._scout.succeed()
        self._finder.reset()
        if best and self._follow(frame, best):
            return True
        self.shut[:] = shut
        self._head = last if near or (any(shut) and self._unsure_frames < _LONGEST_BLINK) else None
        return False

    def _acquire(
        self, frame: Frame, face: Face, best: Head | None, score: float
    ) -> tuple[Head | None, float]:
        """The face's head and its score, if they beat those given."""
        least = _LEAST[min(face.hits, len(_LEAST)) - 1]
        for roll, size in _GUESSES if face.hits > 1 else _GUESSES[:1]:
            if score > _CERTAIN:
                break
            step = size * face.apart / 2 / HALF_SPACING_MM
            guess = (face.x, face.y, step * math.cos(face.roll + roll), step * math.sin(face.roll + roll))
            self._finder.reset()
            if not (self._follow(frame, guess) and self._head and self._follow(frame, self._head)):
                continue
            if self._score() > max(score, least) and _change(guess, self._head) < 0.4:
                best, score = self._head, self._score()
        return best, score

    def _likeliest(self, frame: Frame, heads: list[Head]) -> Head | None:
        """The calibrated person's head or, without a calibration, the nearest."""

        def unlikeness(head: Head) -> float:
            self._finder.reset()
            return self._misfit(frame) if self._follow(frame, head) else math.inf

        if len(heads) > 1 and self.misfit_of:
            return min(heads, key=unlikeness)
        return max(heads, key=lambda head: head[2], default=None)


def _as_face(head: Head) -> Face:
    x, y, step_x, step_y = head
    return Face(x, y, 2 * HALF_SPACING_MM * math.hypot(step_x, step_y), math.atan2(step_y, step_x), 2)


def _change(old: Head, new: Head) -> float:
    """In size and roll together, as a share of the size."""
    return math.hypot(new[2] - old[2], new[3] - old[3]) / math.hypot(old[2], old[3])
