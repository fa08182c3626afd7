"""Gaze from a bare face, whose own surface stands in for the strip."""

from array import array

from ...formats import eye_state
from ...formats.eye_state import WEIGHT
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import EYES_LOST
from ..gaze.gaze_mapper import Mapper
from ..gaze.validity import MAX_DRIFT_SCORE
from ..stages import Gaze
from .head_aligner import MIN_CORRELATION, HeadAligner

# Shares of the usual correlation.
_UNOCCLUDED = 0.85  # Below this, part of the face may be hidden, so both eyes must fit the calibration.
_DRIFTED = 0.7  # gives the personal path a drift score of 1
_SOON_NS = 50_000_000


class FaceMapper(Mapper):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._aligner = HeadAligner(model.surface, model.params)
        self._correlation = 0.0
        self._aligned_ns: int | None = None

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        last_ns, self._aligned_ns = self._aligned_ns, time_ns
        soon_after = last_ns is not None and time_ns is not None and 0 < time_ns - last_ns < _SOON_NS
        head, self._correlation = self._aligner.align(observation, head, soon_after)
        if self._correlation < MIN_CORRELATION:
            return Gaze(head, EYES_LOST, drift_score=MAX_DRIFT_SCORE)
        return super().map(observation, head, time_ns)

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
        return self._aligner.mismatch(observation, head)
