"""From an observation and a head's pose to a point on the screen, or to a reason why there is none.

gaze = general + share * (personal - general). The share is 1 while the two paths differ no more than they did
in calibration, which is by the general path's noise, and falls as the personal path goes wrong.
"""

import math
from array import array

from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.parameters import PATH_GAP, PERSONAL_NOISE
from ...formats.reading import EYES_LOST, TRACKING
from ...kernels.viper import Floats, compiled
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
_HALF_LASTING_GAP = 30.0
_HALF_CONFIDENCE, _WITHHELD = math.radians(2.5), math.radians(4.5)  # expected errors
_DRIFTED = 0.85  # of the error at which gaze is withheld


@compiled
def personal_share(gap: float, drift_score: float) -> float:
    return 1 / (1 + (gap / _HALF_SHARE_GAP) ** 4 + (drift_score / _HALF_SHARE_DRIFT) ** 4)


@compiled
def _blend(
    head: Floats,
    params: Floats,
    x: float,
    y: float,
    drift_score: float,
    usual_gap: float,
    elapsed_s: float,
    lasting_share: float,
) -> "tuple[float, float, float]":
    """For a personal gaze x, y from the general: its share, how far it is trusted, and the new usual gap."""
    gap = recent = min((x * x + y * y) / (params[PATH_GAP] * pixels_per_radian(head, params)) ** 2, 1e4)
    if elapsed_s:
        usual_gap += (min(gap, _WIDEST_GAP) - usual_gap) * min(elapsed_s / _GAP_MEMORY_S, 0.25)
        recent = usual_gap
    trust = personal_share(max(recent, gap / 4), drift_score)
    return max(trust, lasting_share / (1 + (gap / _HALF_LASTING_GAP) ** 4)), trust, usual_gap


@compiled
def _assess(
    head: Floats, params: Floats, error: float, trust: float, frame_variance: float, drift_score: float
) -> "tuple[int, float, float, float]":
    """From the general path's error: the blend's state, drift score, error in pixels and confidence."""
    variance = error**2 + trust * (params[PERSONAL_NOISE] ** 2 - error**2) + frame_variance
    # Someone whose calibration was poor, as through a coarse camera, must not lose all gaze for it.
    strain = variance / max(_WITHHELD, 2 * params[PERSONAL_NOISE]) ** 2
    return (
        TRACKING if strain < 1 else EYES_LOST,
        min(max(drift_score, strain / _DRIFTED**2), MAX_DRIFT_SCORE),
        math.sqrt(variance) * pixels_per_radian(head, params),
        1 / (1 + variance / _HALF_CONFIDENCE**2),
    )


class Mapper(GazeMapper):
    _lasting_share = 0.0  # what a personal path that has gone wrong keeps, unless it is far out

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
        params, trust = self._model.params, 0.0
        if personal.state == TRACKING:
            x, y, elapsed_s = personal.x - gaze.x, personal.y - gaze.y, 0.0 if time_ns is None else elapsed_s
            share, trust, self._gap = _blend(
                head, params, x, y, personal.drift_score, self._gap, elapsed_s, self._lasting_share
            )
            gaze.x, gaze.y = gaze.x + share * x, gaze.y + share * y
        state, gaze.drift_score, gaze.error_px, gaze.confidence = _assess(
            head, params, general.error, trust, self._frame_variance, gaze.drift_score
        )
        return gaze if state == TRACKING else Gaze(head, state, drift_score=gaze.drift_score)

    def _personal_gaze(self, observation: Observation, head: "array[float]") -> Gaze:
        return self._personal.map(observation, head)
