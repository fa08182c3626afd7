"""From a frame to an observation of a bare face."""

import math
from array import array

from ...formats import head_pose, observation
from ...formats.observation import STEP_X, STEP_Y, Observation
from ...formats.reading import state_without_eyes
from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT, Patch
from ...kernels.buffers import floats
from ..eyes.crop import NOTHING_WORN_MM
from ..eyes.general_networks import GeneralNetworks
from ..eyes.iris_finder import HALF_SPACING_MM, EyeFinder, pair_score, upright_logit, window_corners
from ..stages import Detection, Observer
from .head_follower import CERTAIN, UPRIGHT, Head, as_face, change, confirm, confirm_plain, follow
from .rough_pose import MIDDLE, estimate_head_pose, step_ratio
from .search_schedule import SearchSchedule

_WINDOW = (0.0, 40, 36)  # mm below the head's origin, wide and high
_OUTLINE = ((-70, -50), (70, -50), (70, 110), (-70, 110))
# Thresholds on a pair of eyes' score, and the fall in it that calls for a search.
_FOLLOWED, _SURE, _DROP = 1.0, 3.0, 2.0
# In frames: between asking the slow detectors again, and for which a lost head's eyes are still looked for.
_RETRY_FRAMES, _GRACE_FRAMES = 4, 8
_LONG_GAP_NS = 120_000_000  # With frames this far apart, every uncertain frame is searched.
_STRANGER_MISMATCH, _STRANGER_FRAMES = 0.5, 30


class FaceObserver(Observer):
    """Offers rival faces, and now and then the tracked one, as candidates. If not, the nearest face wins."""

    def __init__(self, *, offers_candidates: bool, glances: bool) -> None:
        self._offers_candidates, self._glances = offers_candidates, glances
        self._schedule = SearchSchedule()
        self._finder, self._networks = EyeFinder(*_WINDOW), GeneralNetworks()
        self._face = Patch(observation.FACE_COLUMNS, observation.FACE_ROWS, LOG_LUT)
        self.observation = Observation.blank([*self._finder.crops, self._face.pixels])
        self.shut = self._finder.shut
        self._pose = floats(head_pose.SIZE)
        self.reset()

    def reset(self) -> None:
        self._head: Head | None = None
        self._recent: Head | None = None  # outlasts the head
        self._aligned: Head | None = None  # the last that the mapper's pose placed
        self._unsure_frames = self._followed_frames = self._lost_frames = 0
        self._seen_whole = False  # by the cascade, so it is no pair of spots in the room
        self._time_ns: int | None = None
        self._schedule.reset()
        self._finder.reset()

    def observe(self, frame: Frame, eyes: str) -> Detection:
        last = self._head or (self._recent if self._lost_frames < _GRACE_FRAMES else None)
        first = self._time_ns is None
        last_eyes, self._was_shut = self._finder.eyes, self.shut[:]
        self._gap_ns = 0 if self._time_ns is None else frame.captured_ns - self._time_ns
        self._time_ns, self._last = frame.captured_ns, last
        self._head = head = last and follow(self._finder, frame, last)
        if first and self._glances and self._glance(frame):
            return self._check(frame) if self._offers_candidates else self._detection(frame, eyes, found=True)
        steady = last and head and change(last, head) < 0.1
        left, right = self._finder.irises
        sure = left and right and left.logit > _SURE and right.logit > _SURE
        if steady and sure and upright_logit(self._finder.eyes) > -UPRIGHT:
            self._unsure_frames = 0
            self._followed_frames += 1
            if self._followed_frames % _STRANGER_FRAMES == 0:
                if self._offers_candidates:
                    return self._check(frame)
                if not self._seen_whole:
                    return self._search(frame, eyes, everyone=True)
            return self._detection(frame, eyes, found=True)
        due = self._unsure_frames % _RETRY_FRAMES == 0 or self._gap_ns > _LONG_GAP_NS or self._lost_frames
        self._unsure_frames += 1
        if due or not (steady and pair_score(self._finder.eyes) > pair_score(last_eyes) - _DROP):
            return self._search(frame, eyes, everyone=False)
        return self._detection(frame, eyes, found=True)

    def choose(self, frame: Frame, eyes: str, index: int, mismatch: float) -> Detection:
        if self._offered:
            return self._end_search(frame, eyes, self._offered[index])
        if mismatch > _STRANGER_MISMATCH:
            return self._search(frame, eyes, everyone=True)
        return self._detection(frame, eyes, found=True)

    def note_pose(self, head: "array[float]") -> None:
        """One eye cannot tell the head's size and roll, and eye crops that are cut askew are misread."""
        left, right = self._finder.eyes
        if left and right and left.logit > 0 and right.logit > 0:
            return
        numbers = self.observation.numbers
        step = complex(numbers[STEP_X], numbers[STEP_Y]) * step_ratio(head)
        eye = right if right and (not left or right.logit > left.logit) else left
        assert eye
        middle = complex(eye.x, eye.y) + (HALF_SPACING_MM if eye is left else -HALF_SPACING_MM) * step
        self._head = self._recent = self._aligned = (middle.real, middle.imag, step.real, step.imag)
        self._finder.rebase(*self._head)

    def head_pose(self, numbers: "array[float]", params: "array[float]") -> "array[float]":
        estimate_head_pose(1, numbers, params, self._pose)
        return self._pose

    def _detection(self, frame: Frame, eyes: str, *, found: bool) -> Detection:
        self._lost_frames = 0 if found else self._lost_frames + 1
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
        x, y, step_x, step_y = head
        x, y, step = (
            x - observation.FACE_BELOW_MM * step_y,
            y + observation.FACE_BELOW_MM * step_x,
            observation.FACE_STEP_MM,
        )
        self._face.cut(frame, x, y, step * step_x, step * step_y)
        self._finder.record(numbers, NOTHING_WORN_MM)  # The eyes lie in the face, which is grey by now.

    def _candidate(self, frame: Frame, head: Head | None) -> Observation | None:
        """A copy of the observation of the head that was just followed."""
        if not (head and any(self._finder.irises)):
            return None
        self._record(frame, head)
        return Observation(self.observation.numbers[:], [each[:] for each in self.observation.crops])

    def _check(self, frame: Frame) -> Detection:
        """Offer the followed head alone. If it is a stranger's, everyone is searched."""
        self._offered: list[Head] = []
        return _offer([self._candidate(frame, self._head)])

    def _glance(self, frame: Frame) -> bool:
        """Follow the largest face, if both its eyes are beyond doubt."""
        for face in self._schedule.glance(frame):
            self._head = confirm_plain(self._finder, frame, face)
        if self._head:
            self._finder.refine(self._networks)
        else:
            self._finder.reset()
            self.shut[:] = False, False
        return self._head is not None

    def _afresh(self, frame: Frame, head: Head) -> Head | None:
        self._finder.reset()
        return follow(self._finder, frame, head)

    def _search(self, frame: Frame, eyes: str, *, everyone: bool) -> Detection:
        """Run the face detectors. Unless `everyone` is compared, a face at the last position is preferred."""
        finder, last, followed = self._finder, self._last, self._head
        score, upright = pair_score(finder.eyes), upright_logit(finder.eyes) > -UPRIGHT
        settled = followed and upright and any(eye and eye.logit > CERTAIN for eye in finder.eyes)
        if settled and last is self._aligned:
            # Only a real second eye may turn such a head: a gap between fingers would do it too.
            score = max(score, _SURE)
        best, self._face_is_near = followed if settled or score > _FOLLOWED else None, False
        recent = as_face(self._recent) if self._recent else None
        for faces in self._schedule.searches(frame, recent, self._gap_ns, everyone=everyone):
            here = best or last
            near = [face for face in faces if here and math.dist(face[:2], here[:2]) < 1.5 * face.apart]
            if any(face.hits > 1 for face in near):
                best, self._face_is_near = best or followed, True
            # A face that the detector misses may still be followed at the wrong size.
            for face in near or ([as_face(best)] if best else []):
                best, score = confirm(finder, frame, face, best, score if best else -math.inf)
            if not everyone and (self._face_is_near or settled):
                break
            others = [confirm(finder, frame, face) for face in faces if face not in near]
            scores = {head: fit for head, fit in ((best, score), *others) if head}
            self._offered = list(scores)
            if len(scores) > 1 and self._offers_candidates:
                return _offer([self._candidate(frame, self._afresh(frame, head)) for head in scores])
            if scores:
                best = max(scores, key=lambda head: (scores[head] > 0, as_face(head).apart))
                score, self._seen_whole = scores[best], any(face.hits > 3 for face in faces)
            if self._face_is_near or (best and best is not followed and score > 0):
                break
        return self._end_search(frame, eyes, best)

    def _end_search(self, frame: Frame, eyes: str, best: Head | None) -> Detection:
        if best or self._face_is_near:
            self._schedule.succeed()
        head = best and self._afresh(frame, best)
        self._head = head or (self._last if self._face_is_near else None)
        if head:
            self._finder.refine(self._networks)
        else:  # One missed frame must not cut a long blink in two.
            self.shut[:] = self._was_shut if self._lost_frames == 0 else (False, False)
        return self._detection(frame, eyes, found=head is not None)


def _offer(candidates: list[Observation | None]) -> Detection:
    detection = Detection()
    detection.candidates = candidates
    return detection
