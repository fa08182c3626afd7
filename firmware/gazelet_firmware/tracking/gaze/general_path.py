"""Gaze from the general networks, which holds in other light, with other expressions and on other days.

The iris is found in every frame. The eye region moves with the head, so it is registered only a few times
a second, and its shift from where the pose puts it is kept as the session's slip: a first-order low-pass.
"""

import math
from array import array

from ...formats import eye_state, parameters
from ...formats.eye_state import LOWER_LID, SHIFT_X, SHIFT_Y, SIZE, SLIP_X, SLIP_Y, UPPER_LID, WEIGHT
from ...formats.method_table import wears_strip
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import BLINK, TRACKING
from ...kernels.buffers import floats
from ...kernels.viper import Floats
from ..eyes.general_networks import GeneralNetworks
from ..stages import Gaze
from . import eye_model
from .expected_error import disagreement, expected_error, pixels_per_radian, strangeness, weigh_eyes
from .network_inputs import gather_general_inputs
from .output_network import GazeNetwork
from .strabismus import StrabismusTest

_REGION_PERIOD_S = 0.125
# A strip is rigid, whereas a face's pose moves with its expression.
_STRIP_MEMORY_S, _FACE_MEMORY_S = 0.6, 0.25
_JUMP_MM = 0.6  # A shift this far from the slip is half believed at once.
_SHUT_MM = 3.0  # between the lids
# A lid that falls this far below its recent height, to the pupil, is a blink: the eye rolls before it shuts.
_LID_FALL_MM, _PUPIL_MM, _LID_MEMORY_S = 2.0, 0.5, 0.6


def is_open(eyes: Floats, at: int) -> bool:
    return eyes[at + eye_state.VISIBLE] > 0 and eyes[at + UPPER_LID] + eyes[at + LOWER_LID] >= _SHUT_MM


class GeneralPath:
    def __init__(self, model: Model, networks: GeneralNetworks, output: GazeNetwork) -> None:
        self._params, self._networks, self._output = model.params, networks, output
        self._sides = [
            side for side in (0, 1) if model.params[parameters.EYE_NOISE + side] < parameters.UNUSED
        ]
        self._memory_s = _STRIP_MEMORY_S if wears_strip(model.method) else _FACE_MEMORY_S
        self._strabismus = StrabismusTest(model.screen_width_px, model.screen_height_px)
        self._ages_s = [float("inf"), float("inf")]  # of each eye's slip
        self._lids_mm = [0.0, 0.0]
        self._inputs = floats(parameters.INPUTS)
        self.eyes = floats(2 * SIZE)
        self.error = 0.0  # expected of the last gaze, in radians

    def map(self, observation: Observation, head: "array[float]", elapsed_s: float) -> Gaze:
        params, eyes, ages_s, gaze = self._params, self.eyes, self._ages_s, Gaze(head)
        eye_model.project_anchors(1, head, params, eyes)
        due_s, open_count, shut_count = _REGION_PERIOD_S, 0, 0
        for side in self._sides:
            at, crop = side * SIZE, observation.crops[side]
            eyes[at + WEIGHT] = 0.0
            ages_s[side] += elapsed_s
            if not observation.has_eye(side):
                continue
            self._networks.find_iris(crop, eyes, at)
            if self._is_shut(side, elapsed_s):
                shut_count += 1
            elif is_open(eyes, at):
                eyes[at + WEIGHT] = 1.0
                open_count += 1
                if ages_s[side] > due_s:
                    self._update_slip(crop, side, head)
                    due_s += min(elapsed_s, _REGION_PERIOD_S / 3)  # The eyes take turns, to spread the cost.
        if shut_count and not open_count:
            gaze.state = BLINK
            return gaze
        weigh_eyes(1, params, eyes)
        eye_model.cast_gaze_rays(1, head, params, eyes)
        self._strabismus.choose(
            eyes, disagreement(head, params, eyes), pixels_per_radian(head, params), elapsed_s
        )
        gaze.drift_score = strangeness(eyes)
        if eyes[WEIGHT] + eyes[SIZE + WEIGHT] > 0:
            gather_general_inputs(1, head, eyes, self._inputs)
            gaze.x, gaze.y = self._output.gaze(self._inputs)
            gaze.state, self.error = TRACKING, expected_error(head, params, eyes)
        return gaze

    def _is_shut(self, side: int, elapsed_s: float) -> bool:
        upper_mm = self.eyes[side * SIZE + UPPER_LID]
        if upper_mm + self.eyes[side * SIZE + LOWER_LID] < _SHUT_MM:
            return True
        self._lids_mm[side] += (upper_mm - self._lids_mm[side]) * min(elapsed_s / _LID_MEMORY_S, 1.0)
        return upper_mm < min(self._lids_mm[side] - _LID_FALL_MM, _PUPIL_MM)

    def _update_slip(self, crop: bytearray, side: int, head: "array[float]") -> None:
        params, eyes, at = self._params, self.eyes, side * SIZE
        eye_model.predict_regions(1, head, params, eyes)
        self._networks.find_region(crop, side, eyes, at)
        if (
            eyes[at + eye_state.MATCH] < 0
        ):  # The slip may have misled it. An iris is never far from its region.
            eyes[at + eye_state.REGION_X] = eyes[at + eye_state.REGION_Y] = 0.0
            self._networks.find_region(crop, side, eyes, at)
        eye_model.measure_shifts(1, head, params, eyes)
        x, y = eyes[at + SHIFT_X] - eyes[at + SLIP_X], eyes[at + SHIFT_Y] - eyes[at + SLIP_Y]
        jump = ((x * x + y * y) / _JUMP_MM**2) ** 2
        gain = 1 - math.exp(-self._ages_s[side] / self._memory_s) / (1 + jump)
        eyes[at + SLIP_X] += gain * x
        eyes[at + SLIP_Y] += gain * y
        self._ages_s[side] = 0.0
