"""Gaze from a bare face, whose own surface stands in for the strip."""

import math
from array import array

from ...formats import eye_state
from ...formats.eye_state import WEIGHT
from ...formats.model import Model
from ...formats.observation import STEP_X, STEP_Y, Observation
from ...formats.reading import EYES_LOST
from ..gaze.gaze_mapper import Mapper
from ..gaze.validity import MAX_DRIFT_SCORE
from ..stages import Gaze
from .head_aligner import MIN_CORRELATION, HeadAligner, shows_face
from .noise import face_noise

# Shares of the usual correlation.
_UNOCCLUDED = 0.85  # Below this, part of the face may be hidden, so both eyes must fit the calibration.
_DRIFTED = 0.7  # gives the personal path a drift score of 1
_AS_CALIBRATED = 0.96
_SOON_NS = 50_000_000
# The networks foresee little of what pixel noise does to them. This is rounded from rendered people.
_ERROR_PER_LEVEL, _AVERAGED_PX_PER_MM = math.radians(0.17), 2.0  # Finer pixels than this are averaged.
_SWAMPED = math.radians(1.3)  # A little beyond this, some frames are 5 degrees out.
_STRAYED, _INLIER_MEMORY = 0.4, 0.25  # a share of the recent inliers; a frame's part in those


def _noise_error(observation: Observation) -> float:
    """In radians of gaze."""
    if not shows_face(observation):
        return 0.0
    px_per_mm = math.hypot(observation.numbers[STEP_X], observation.numbers[STEP_Y])
    return _ERROR_PER_LEVEL * face_noise(observation.crops[2]) / max(px_per_mm / _AVERAGED_PX_PER_MM, 1.0)


class FaceMapper(Mapper):
    # Side light moves a bare face's two paths in different ways, so a point between them beats both.
    _lasting_share = 0.3

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._aligner = HeadAligner(model.surface, model.params)
        self._correlation = self._recent_inliers = 0.0

    def reset(self) -> None:
        super().reset()
        self._aligned_ns: int | None = None
        self._candidate: tuple[Observation, array[float], float] | None = None  # the last, as aligned

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        last_ns, self._aligned_ns = self._aligned_ns, time_ns
        soon_after = last_ns is not None and time_ns is not None and 0 < time_ns - last_ns < _SOON_NS
        candidate, self._candidate = self._candidate, None
        if candidate and candidate[0].crops == observation.crops:
            _, head, self._correlation = candidate
        else:
            head, self._correlation = self._aligner.align(observation, head, soon_after)
        if self._has_strayed(observation, soon_after) or self._correlation < MIN_CORRELATION:
            return Gaze(head, EYES_LOST, drift_score=MAX_DRIFT_SCORE)
        noise = _noise_error(observation)
        # A face that fits as well as ever was calibrated in this noise, and must not lose all gaze for it.
        if noise > _SWAMPED and self._correlation < _AS_CALIBRATED:
            return Gaze(head, EYES_LOST, drift_score=MAX_DRIFT_SCORE)
        self._frame_variance = noise**2
        return super().map(observation, head, time_ns)

    def _has_strayed(self, observation: Observation, soon_after: bool) -> bool:
        """Behind a hand, a wrong pose can correlate well, and there is no second eye to contradict it."""
        inliers = self._aligner.inliers
        recent = self._recent_inliers if soon_after else inliers
        self._recent_inliers = recent + _INLIER_MEMORY * (inliers - recent)
        return inliers < _STRAYED * recent and not (observation.has_eye(0) and observation.has_eye(1))

    def _personal_gaze(self, observation: Observation, head: "array[float]") -> Gaze:
        gaze, eyes = super()._personal_gaze(observation, head), self._personal.eyes
        if self._correlation < _UNOCCLUDED and not (
            eyes[WEIGHT] and eyes[eye_state.SIZE + WEIGHT] and gaze.drift_score < 1
        ):
            gaze = Gaze(head, EYES_LOST, drift_score=gaze.drift_score)
        gaze.drift_score = max(gaze.drift_score, (1 - self._correlation) / (1 - _DRIFTED))
        return gaze

    def mismatch(self, observation: Observation, head: "array[float]") -> float:
        self._aligned_ns = None
        head, correlation = self._aligner.align(observation, head)
        self._candidate = (observation, head, correlation)
        return self._aligner.mismatch(correlation)
