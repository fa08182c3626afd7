"""Gaze from a bare face, whose own surface stands in for the strip."""

from array import array

from ...formats import eye_state
from ...formats.eye_state import WEIGHT
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import EYES_LOST, NAN
from ..gaze.gaze_mapper import Mapper
from ..gaze.validity import MAX_DRIFT_SCORE
from ..stages import Gaze
from .head_aligner import MIN_CORRELATION, HeadAligner

# Shares of the usual correlation.
_UNOCCLUDED = 0.85  # Below this, part of the face may be hidden, so both eyes must fit the calibration.
_DRIFTED = 0.7  # gives a drift score of 1


class FaceMapper(Mapper):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._aligner = HeadAligner(model.surface, model.params)

    def map(self, observation: Observation, head: "array[float]") -> Gaze:
        head, correlation = self._aligner.align(observation, head)
        if correlation < MIN_CORRELATION:
            return Gaze(head, EYES_LOST, drift_score=MAX_DRIFT_SCORE)
        gaze = super().map(observation, head)
        both_eyes_fit = self.eyes[WEIGHT] and self.eyes[eye_state.SIZE + WEIGHT] and gaze.drift_score < 1
        if correlation < _UNOCCLUDED and not both_eyes_fit:
            gaze.state, gaze.x, gaze.y = EYES_LOST, NAN, NAN
        gaze.drift_score = max(gaze.drift_score, (1 - correlation) / (1 - _DRIFTED))
        return gaze

    def mismatch(self, observation: Observation, head: "array[float]") -> float:
        return self._aligner.mismatch(observation, head)
