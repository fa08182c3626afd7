"""From an observation and a head's pose to a point on the screen, or to a reason why there is none.

gaze = general + share * (personal - general). The share is 1 while the two paths differ no more than they did
in calibration, which is by the general path's noise, and falls to 0 as the personal path goes wrong.
"""

import math
from array import array

from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.parameters import PATH_GAP, PERSONAL_NOISE
from ...formats.reading import EYES_LOST, TRACKING
from ..eyes.general_networks import GeneralNetworks
from ..stages import Gaze, GazeMapper
from .expected_error import pixels_per_radian
from .general_path import GeneralPath
from .output_network import GazeNetwork
from .personal_path import PersonalPath
from .validity import MAX_DRIFT_SCORE

_GAP_MEMORY_S, _FORGOTTEN_S = 2.0, 10.0
# Squared gaps, as multiples of the calibration's: at which the share is a half, and the most that counts.
_HALF_SHARE_GAP, _WIDEST_GAP = 2.0, 16.0
_HALF_SHARE_DRIFT = 1.2
_HALF_CONFIDENCE, _WITHHELD = math.radians(2.5), math.radians(4.5)  # expected errors
_DRIFTED = 0.85  # of the error at which gaze is withheld


def personal_share(gap: float, drift_score: float) -> float:
    return 1 / (1 + (gap / _HALF_SHARE_GAP) ** 4 + (drift_score / _HALF_SHARE_DRIFT) ** 4)


class Mapper(GazeMapper):
    def __init__(self, model: Model) -> None:
        self._model, self._output = model, GazeNetwork(model)
        self._personal = PersonalPath(model)
        self._networks = GeneralNetworks(model.templates)
        self._frame_variance = 0.0  # what a subclass knows of this frame's error, in either path
        self.reset()

    def reset(self) -> None:
        self._general = GeneralPath(self._model, self._networks, self._output)
        self._time_ns: int | None = None
        self._gap = 1.0

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        personal = self._personal_gaze(observation, head)
        if not self._model.templates:  # A model of version 1 has only this path, which ends in the network.
            if personal.state == TRACKING:
                personal.x, personal.y = self._output.gaze(self._personal.inputs)
            return personal
        general, elapsed_s = self._general, _FORGOTTEN_S
        if time_ns is None:
            general = GeneralPath(self._model, self._networks, self._output)
        else:
            if self._time_ns is not None and time_ns > self._time_ns:
                elapsed_s = min((time_ns - self._time_ns) / 1e9, _FORGOTTEN_S)
            self._time_ns = time_ns
        gaze = general.map(observation, head, elapsed_s)
        if gaze.state != TRACKING:
            gaze.drift_score = min(gaze.drift_score, MAX_DRIFT_SCORE)
            return gaze
        variance = general.error**2
        if personal.state == TRACKING:
            share = self._personal_share(gaze, personal, 0.0 if time_ns is None else elapsed_s)
            gaze.x, gaze.y = gaze.x + share * (personal.x - gaze.x), gaze.y + share * (personal.y - gaze.y)
            variance += share * (self._model.params[PERSONAL_NOISE] ** 2 - variance)
        variance += self._frame_variance
        # Someone whose calibration was poor, as through a coarse camera, must not lose all gaze for it.
        strain = variance / max(_WITHHELD, 2 * self._model.params[PERSONAL_NOISE]) ** 2
        gaze.drift_score = min(max(gaze.drift_score, strain / _DRIFTED**2), MAX_DRIFT_SCORE)
        gaze.error_px = math.sqrt(variance) * pixels_per_radian(head, self._model.params)
        gaze.confidence = 1 / (1 + variance / _HALF_CONFIDENCE**2)
        return gaze if strain < 1 else Gaze(head, EYES_LOST, drift_score=gaze.drift_score)

    def _personal_share(self, general: Gaze, personal: Gaze, elapsed_s: float) -> float:
        params, x, y = self._model.params, personal.x - general.x, personal.y - general.y
        gap = usual = min(
            (x * x + y * y) / (params[PATH_GAP] * pixels_per_radian(general.head, params)) ** 2, 1e4
        )
        if elapsed_s:
            self._gap += (min(gap, _WIDEST_GAP) - self._gap) * min(elapsed_s / _GAP_MEMORY_S, 0.25)
            usual = self._gap
        return personal_share(max(usual, gap / 4), personal.drift_score)

    def _personal_gaze(self, observation: Observation, head: "array[float]") -> Gaze:
        return self._personal.map(observation, head)
