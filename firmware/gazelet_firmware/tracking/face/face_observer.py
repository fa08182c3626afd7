"""From a frame to an observation of a bare face.

Each frame's irises are found afresh near the last ones, and set the head's frame, so nothing drifts.
"""

import math
from array import array

from ...formats import head_pose, observation
from ...formats.observation import STEP_X, STEP_Y, Observation
from ...formats.reading import state_without_eyes
from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT, Patch
from ...kernels.buffers import floats
from ..eyes.iris_finder import HALF_SPACING_MM, EyeFinder, window_corners
from ..stages import Detection, Observer
from .detection import Face
from .rough_pose import MIDDLE, estimate_head_pose
from .search_schedule import SearchSchedule

Head = tuple[float, float, float, float]  # x and y between the irises, and a millimetre from left to right
_STEP_X = 2  # in a Head

_WINDOW = (0.0, 40, 36)  # mm below the head's origin, wide and high
_OUTLINE = ((-70, -50), (70, -50), (70, 110), (-70, 110))
_NOTHING_WORN_MM = -100.0
_WIDEST_ROLL, _LEAST_STEP_PX = math.radians(40), 0.4
# The detector knows roll and size only roughly.
_GUESSES = ((0, 1), (0, 0.86), (0, 1.16), (0.2, 1), (-0.2, 1))
# A pair of eyes' score is near the eye detector's logit for the worse of them.
_SURE, _CERTAIN, _DROP = 3.0, 6.0, 2.0
_LEAST = (4.0, 2.0, 0.5, -1.5)  # for a face with one hit of the detector, two...
# In frames: between asking the slow detector again, and the longest blink.
_RETRY_FRAMES, _LONGEST_BLINK = 4, 90
_LONG_GAP_NS = 120_000_000  # With frames this far apart, every uncertain frame is searched.
_STRANGER_MISMATCH, _STRANGER_FRAMES = 0.5, 30


class FaceObserver(Observer):
    """Offers rival faces, and now and then the tracked one, as candidates. If not, the nearest face wins."""

    def __init__(self, *, offers_candidates: bool) -> None:
        self._offers_candidates = offers_candidates
        self._schedule = SearchSchedule()
        self._finder = EyeFinder(*_WINDOW)
        self._face = Patch(observation.FACE_COLUMNS, observation.FACE_ROWS, LOG_LUT)
        self.observation = Observation.blank([*self._finder.crops, self._face.pixels])
        self.shut = self._finder.shut
        self._pose = floats(head_pose.SIZE)
        self.reset()

    def reset(self) -> None:
        self._head: Head | None = None
        self._recent: Head | None = None  # outlasts the head
        self._unsure_frames = self._followed_frames = self._time_ns = 0
        self._schedule.reset()
        self._finder.reset()

    def observe(self, frame: Frame, eyes: str) -> Detection:
        last, last_score = self._head, self._score()
        gap_ns, self._time_ns, self._last = frame.captured_ns - self._time_ns, frame.captured_ns, last
        found = last is not None and self._follow(frame, last)
        steady = last and self._head and _change(last, self._head) < 0.1
        if last and found and steady and all(iris and iris.logit > _SURE for iris in self._finder.irises):
            self._unsure_frames = 0
            self._followed_frames += 1
            if self._followed_frames % _STRANGER_FRAMES == 0 and self._offers_candidates:
                self._offered: list[Head] = []
                return _offer([self._candidate(frame)])
            return self._detection(frame, eyes, found=True)
        blinking = not found and any(self.shut)
        due = self._unsure_frames % (_RETRY_FRAMES if found else 2) == blinking
        worse = not blinking and not (steady and self._score() > last_score - _DROP)
        if last is None or due or worse or gap_ns > _LONG_GAP_NS:
            detection = self._search(frame, eyes, following=found, everyone=False)
        else:
            detection = self._detection(frame, eyes, found=found)
        self._unsure_frames += 1
        return detection

    def choose(self, frame: Frame, eyes: str, index: int, mismatch: float) -> Detection:
        if self._offered:
            return self._end_search(frame, eyes, self._offered[index])
        if mismatch > _STRANGER_MISMATCH:
            return self._search(frame, eyes, following=True, everyone=True)
        return self._detection(frame, eyes, found=True)

    def head_pose(self, numbers: "array[float]", params: "array[float]") -> "array[float]":
        estimate_head_pose(1, numbers, params, self._pose)
        return self._pose

    def _detection(self, frame: Frame, eyes: str, *, found: bool) -> Detection:
        if not self._head:
            return Detection()
        x, y, step_x, step_y = self._recent = head = self._head
        outline: tuple[float, ...] = ()
        for u, v in _OUTLINE:
            outline += (x + u * step_x - v * step_y, y + u * step_y + v * step_x)
        detection = Detection(outline, window_corners(*head, *_WINDOW), self._finder.brightness())
        if eyes != "auto":  # The other eye still sets the head's size and roll.
            self._finder.irises[eyes == "left"] = None
        if found and any(self._finder.irises):
            self._record(frame, head)
            detection.observation = self.observation
        else:
            detection.reason = state_without_eyes(self.shut, eyes)
        return detection

    def _record(self, frame: Frame, head: Head) -> None:
        numbers = self.observation.numbers
        numbers[MIDDLE], numbers[MIDDLE + 1], numbers[STEP_X], numbers[STEP_Y] = head
        self._finder.record(numbers, _NOTHING_WORN_MM)
        x, y, step_x, step_y = head
        x, y, step = (
            x - observation.FACE_BELOW_MM * step_y,
            y + observation.FACE_BELOW_MM * step_x,
            observation.FACE_STEP_MM,
        )
        self._face.cut(frame, x, y, step * step_x, step * step_y)

    def _candidate(self, frame: Frame, head: Head | None = None) -> Observation | None:
        """A copy of this head's observation, or else of the tracked head's."""
        if head:
            self._finder.reset()
        if (head and not self._follow(frame, head)) or not self._head:
            return None
        self._record(frame, self._head)
        return Observation(self.observation.numbers[:], [each[:] for each in self.observation.crops])

    def _score(self) -> float:
        left, right = self._finder.irises
        a, b = min(left.logit, 10.0) if left else -3.0, min(right.logit, 10.0) if right else -3.0
        return 0.75 * a + 0.25 * b if a < b else 0.75 * b + 0.25 * a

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

    def _search(self, frame: Frame, eyes: str, *, following: bool, everyone: bool) -> Detection:
        """Run the face detector. Unless `everyone` is compared, a face at the last position is preferred."""
        if self._schedule.rests():
            return self._detection(frame, eyes, found=False)
        last, shut, followed, followed_score = self._last, list(self.shut), self._head, self._score()
        plain_eye = following and max(iris.logit for iris in self._finder.irises if iris) > _CERTAIN
        faces = self._schedule.faces(frame, None if everyone else self._recent and _as_face(self._recent))
        near = [face for face in faces if last and math.dist(face[:2], last[:2]) < 1.5 * face.apart]
        best = followed if following and (near or plain_eye) else None
        # A face that the detector misses may still be followed at the wrong size.
        for face in near or ([_as_face(best)] if best else []):
            best, followed_score = self._acquire(frame, face, best, followed_score if best else -math.inf)
        still_there = near or (any(shut) and self._unsure_frames < _LONGEST_BLINK)
        self._fallback = (last if still_there else None, shut, bool(near))  # if no eyes are found
        if everyone or not (best or near):
            others = [self._acquire(frame, face, None, -math.inf)[0] for face in faces if face not in near]
            self._offered = [head for head in (best, *others) if head]
            if len(self._offered) > 1 and self._offers_candidates:
                return _offer([self._candidate(frame, head) for head in self._offered])
            best = max(self._offered, key=lambda head: head[_STEP_X], default=None)
        return self._end_search(frame, eyes, best)

    def _end_search(self, frame: Frame, eyes: str, best: Head | None) -> Detection:
        last, shut, face_was_near = self._fallback
        if best or face_was_near:
            self._schedule.succeed()
        self._finder.reset()
        found = best is not None and self._follow(frame, best)
        if not found:
            self._head, self.shut[:] = last, shut
        return self._detection(frame, eyes, found=found)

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


def _offer(candidates: list[Observation | None]) -> Detection:
    detection = Detection()
    detection.candidates = candidates
    return detection


def _as_face(head: Head) -> Face:
    x, y, step_x, step_y = head
    return Face(x, y, 2 * HALF_SPACING_MM * math.hypot(step_x, step_y), math.atan2(step_y, step_x), 2)


def _change(old: Head, new: Head) -> float:
    """In size and roll together, as a share of the size."""
    (_, _, old_x, old_y), (_, _, new_x, new_y) = old, new
    return math.hypot(new_x - old_x, new_y - old_y) / math.hypot(old_x, old_y)
