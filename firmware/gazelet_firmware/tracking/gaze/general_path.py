"""Gaze from the general networks, which holds in other light, with other expressions and on other days.

The iris is found in every frame. The eye region moves with the head, so it is registered only a few times
a second, and its shift from where the pose puts it is averaged into the session's slip.
"""

import math
from array import array

from ...formats import eye_state, parameters
from ...formats.eye_state import (
    ANCHOR_X,
    ANCHOR_Y,
    LAST_ANCHOR_X,
    LAST_ANCHOR_Y,
    LOWER_LID,
    MATCH,
    MEAN_SHIFT_X,
    MEAN_SHIFT_Y,
    RECENT_LID,
    SHIFT_COUNT,
    SHIFT_X,
    SHIFT_Y,
    SIZE,
    SLIP_AGE,
    UPPER_LID,
    WEIGHT,
)
from ...formats.method_table import wears_strip
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import BLINK, OTHER_CAMERA, TRACKING
from ...kernels.buffers import floats
from ...kernels.viper import Floats, compiled
from ..eyes.general_networks import GeneralNetworks
from ..stages import Gaze
from . import eye_model
from .expected_error import (
    disagreement,
    expected_error,
    pixels_per_radian,
    predicted_error,
    strangeness,
    weigh_eyes,
)
from .network_inputs import gather_general_inputs
from .output_network import GazeNetwork
from .slip import estimate_slips
from .strabismus import StrabismusTest

_REGION_PERIOD_S = 0.125
_JUMP_MM = 1.2  # A shift this far from the slip is half believed at once.
# An iris that moves this far from its anchor has made a long saccade, or else the pose is wrong.
_SUSPECT_MM = 1.5
# With no second eye to tell, a sudden slip is more likely a hand over the strip's end.
_LONE_JUMP_MM, _LONE_WAIT_S = 2.5, 8.0
_LEAST_MATCH, _LEAST_LONE_MATCH = -1.5, 1.5  # logits
_USELESS = 0.15  # radians of noise in calibration
_VAGUE_MM = 0.55  # a predicted error that makes a measurement worthless, as under glare
_LONE_VAGUE_MM = 0.45  # of the iris and the region together, where no second eye checks them
# The eyes' mean preference for their own side. A mirror gives -0.03 to -0.2.
_MAYBE_MIRRORED, _MIRRORED, _PREFERENCE_COUNT = -0.025, -0.1, 32
_SHUT_MM, _ALIKE_MM = 3.0, 1.2  # between an eye's lids, and between the two upper lids' heights
# A lid that falls this far below its recent height, to the pupil, is a blink: the eye rolls before it shuts.
_LID_FALL_MM, _PUPIL_MM, _LID_MEMORY_S = 2.0, 0.5, 0.6
_OPEN, _SHUT, _VAGUE = range(3)


class _Mount:
    """What gives the head's pose."""

    def __init__(self, memory_s: float, pose_error_mm: float, impossible: float) -> None:
        self.memory_s = memory_s  # of the shift
        self.pose_error_mm = pose_error_mm  # in placing the eyes
        self.impossible = impossible  # the strangeness at which the pose must be wrong


# A strip with its mark gives an exact pose, so a quick shift under it is the brows. Other poses are rougher.
_MARKED, _FLAT, _FACE = _Mount(3.0, 0.15, 2.5), _Mount(0.25, 0.8, 2.5), _Mount(0.1, 0.8, 8.0)


@compiled
def is_open(eyes: Floats, at: int) -> bool:
    clear = eyes[at + eye_state.VISIBLE] > 0 and eyes[at + eye_state.IRIS_ERROR] < _VAGUE_MM
    return clear and eyes[at + UPPER_LID] + eyes[at + LOWER_LID] >= _SHUT_MM


@compiled
def _lid_state(eyes: Floats, at: int, elapsed_s: float) -> int:
    """Of an eye that was just measured."""
    upper_mm = eyes[at + UPPER_LID]
    if upper_mm + eyes[at + LOWER_LID] < _SHUT_MM:
        return _SHUT
    eyes[at + RECENT_LID] += (upper_mm - eyes[at + RECENT_LID]) * min(elapsed_s / _LID_MEMORY_S, 1.0)
    if upper_mm < min(eyes[at + RECENT_LID] - _LID_FALL_MM, _PUPIL_MM):
        return _SHUT
    return _OPEN if is_open(eyes, at) else _VAGUE


@compiled
def _begin_frame(head: Floats, params: Floats, eyes: Floats, elapsed_s: float) -> None:
    eye_model.project_anchors(1, head, params, eyes)
    for at in (0, SIZE):
        eyes[at + WEIGHT] = 0.0
        eyes[at + SLIP_AGE] += elapsed_s


@compiled
def _needs_registering(eyes: Floats, at: int, due_s: float) -> bool:
    """Also sets the WEIGHT of this eye, which is open."""
    eyes[at + WEIGHT] = 1.0
    moved_x, moved_y = (
        eyes[at + ANCHOR_X] - eyes[at + LAST_ANCHOR_X],
        eyes[at + ANCHOR_Y] - eyes[at + LAST_ANCHOR_Y],
    )
    return not (eyes[at + SLIP_AGE] < due_s and abs(moved_x) + abs(moved_y) < _SUSPECT_MM)


@compiled
def _average_shift(eyes: Floats, at: int, memory_s: float) -> None:
    """MEAN_SHIFT is a mean since the last jump, of no more than the memory's length."""
    x, y = eyes[at + SHIFT_X] - eyes[at + MEAN_SHIFT_X], eyes[at + SHIFT_Y] - eyes[at + MEAN_SHIFT_Y]
    jump_mm, age_s = math.sqrt(x * x + y * y), eyes[at + SLIP_AGE]
    if jump_mm > _LONE_JUMP_MM and age_s < _LONE_WAIT_S and not eyes[SIZE - at + WEIGHT]:
        eyes[at + WEIGHT] = 0.0
        return
    kept = 1 / (1 + (jump_mm / _JUMP_MM) ** 8)
    eyes[at + SHIFT_COUNT] = 1 + eyes[at + SHIFT_COUNT] * kept * math.exp(-age_s / memory_s)
    eyes[at + MEAN_SHIFT_X] += x / eyes[at + SHIFT_COUNT]
    eyes[at + MEAN_SHIFT_Y] += y / eyes[at + SHIFT_COUNT]
    eyes[at + SLIP_AGE] = 0.0
    eyes[at + LAST_ANCHOR_X], eyes[at + LAST_ANCHOR_Y] = eyes[at + ANCHOR_X], eyes[at + ANCHOR_Y]


@compiled
def _aim_eyes(head: Floats, params: Floats, eyes: Floats, pose_error_mm: float) -> "tuple[float, float]":
    """Sets each eye's GAZE. Returns their disagreement, and the pixels to a radian."""
    weigh_eyes(1, params, eyes)
    estimate_slips(eyes, pose_error_mm)
    eye_model.cast_gaze_rays(1, head, params, eyes)
    return disagreement(head, params, eyes), pixels_per_radian(head, params)


@compiled
def _gather(head: Floats, params: Floats, eyes: Floats, inputs: Floats) -> float:
    """Fills the network's inputs and returns the expected error, or 0 if the eyes are not good enough."""
    left, right = eyes[WEIGHT], eyes[SIZE + WEIGHT]
    if not left + right > 0:
        return 0.0
    if min(left, right) <= 0:
        side = 1 if left <= 0 else 0
        if predicted_error(eyes, side * SIZE) > max(
            _LONE_VAGUE_MM, 2 * params[parameters.USUAL_ERROR + side]
        ):
            return 0.0
    gather_general_inputs(1, head, eyes, inputs)
    return expected_error(head, params, eyes)


class GeneralPath:
    def __init__(self, model: Model, networks: GeneralNetworks, output: GazeNetwork) -> None:
        self._params, self._networks, self._output = model.params, networks, output
        self._sides = [side for side in (0, 1) if model.params[parameters.EYE_NOISE + side] < _USELESS]
        self._mount = (
            _FACE
            if not wears_strip(model.method)
            else _MARKED
            if model.params[parameters.MARK_USED]
            else _FLAT
        )
        self._strabismus = StrabismusTest(model.screen_width_px, model.screen_height_px)
        self._side_preference = 0.0
        self._inputs = floats(parameters.INPUTS)
        self.eyes = floats(2 * SIZE)
        self.eyes[SLIP_AGE] = self.eyes[SIZE + SLIP_AGE] = float("inf")
        self.error = 0.0  # expected of the last gaze, in radians

    def map(self, observation: Observation, head: "array[float]", elapsed_s: float) -> Gaze:
        params, eyes = self._params, self.eyes
        _begin_frame(head, params, eyes, elapsed_s)
        open_sides, shut = [], False
        for side in self._sides:
            if observation.has_eye(side):
                self._networks.find_iris(observation.crops[side], eyes, side * SIZE)
                lids = _lid_state(eyes, side * SIZE, elapsed_s)
                if lids == _OPEN:
                    open_sides.append(side)
                elif lids == _SHUT:
                    shut = True
        if shut and not open_sides:
            return Gaze(head, BLINK)
        drift_score = self._follow_slips(observation, head, open_sides, elapsed_s)
        if drift_score > self._mount.impossible:
            return Gaze(head, drift_score=drift_score)
        drift_score = max(drift_score, self._side_preference / _MAYBE_MIRRORED)
        if self._side_preference < _MIRRORED:
            return Gaze(head, OTHER_CAMERA, drift_score=drift_score)
        apart, px_per_radian = _aim_eyes(head, params, eyes, self._mount.pose_error_mm)
        self._strabismus.choose(eyes, apart, px_per_radian, elapsed_s)
        self.error = _gather(head, params, eyes, self._inputs)
        if not self.error:
            return Gaze(head, drift_score=drift_score)
        x, y = self._output.gaze(self._inputs)
        return Gaze(head, TRACKING, x, y, drift_score)

    def _follow_slips(
        self, observation: Observation, head: "array[float]", sides: "list[int]", elapsed_s: float
    ) -> float:
        """Sets the WEIGHT of each eye whose region is in a believable place. Returns the strangeness."""
        eyes, due_s, measured = self.eyes, _REGION_PERIOD_S, []
        for side in sides:
            at = side * SIZE
            if not _needs_registering(eyes, at, due_s):
                continue
            due_s += min(elapsed_s, _REGION_PERIOD_S / 3)  # The eyes take turns, to spread the cost.
            self._register(observation.crops[side], side, head)
            least_match = _LEAST_MATCH if len(sides) > 1 else _LEAST_LONE_MATCH
            if eyes[at + MATCH] < least_match or eyes[at + eye_state.REGION_ERROR] > _VAGUE_MM:
                eyes[at + WEIGHT] = 0.0
            else:
                measured.append(side)
        score = strangeness(eyes)
        for side in measured:
            # A droop that has changed sides would pass for a mirror.
            alike = len(sides) > 1 and abs(eyes[UPPER_LID] - eyes[SIZE + UPPER_LID]) < _ALIKE_MM
            preference = self._networks.side_preference(side) if alike else 0.0
            self._side_preference += (preference - self._side_preference) / _PREFERENCE_COUNT
            if score <= self._mount.impossible:
                _average_shift(eyes, side * SIZE, self._mount.memory_s)
        return score

    def _register(self, crop: bytearray, side: int, head: "array[float]") -> None:
        """Set an eye's SHIFT and MATCH."""
        params, eyes, at = self._params, self.eyes, side * SIZE
        eye_model.predict_regions(side, side + 1, head, params, eyes)
        self._networks.find_region(crop, side, eyes, at)
        if eyes[at + MATCH] < 0:
            # The pose or the slip may have misled it, but a region is never far from its iris.
            eyes[at + eye_state.REGION_X] = eyes[at + eye_state.REGION_Y] = 0.0
            self._networks.find_region(crop, side, eyes, at)
        eye_model.measure_shifts(side, side + 1, head, params, eyes)
