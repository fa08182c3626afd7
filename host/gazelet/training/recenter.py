"""Correcting a model from one target: offset += median(target - gaze), after moving the eye centres."""

from collections.abc import Sequence

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.arrays import SHIFT_XY
from gazelet.training.dataset import read_observation
from gazelet.training.replay import Replay, read_model
from gazelet.training.samples import SETTLE_S, TrainingSample
from gazelet_firmware.formats import parameters
from gazelet_firmware.formats.method_table import METHOD_TABLE
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import eyes_in_use
from gazelet_firmware.tracking.gaze.gaze_mapper import Mapper

_FEWEST_FRAMES = 3
_NOSE_SLOPE = 0.5  # Spectacles that slide down a nose also move forward, by about half as much.
_WIDEST_SCATTER = 0.08  # of the screen's width


def _reseat(model: Model, observations: Sequence[Observation]) -> None:
    """Move the eyeballs in the head's frame to where the anchors are seen."""
    replay, params, in_use = Replay(model), model.params, eyes_in_use(model.eyes)
    assert isinstance(replay.mapper, Mapper)
    eyes = np.frombuffer(replay.mapper.eyes).reshape(2, -1)
    for _ in range(3):
        shifts = []
        for seen in observations:
            replay.gaze(seen)
            sides = [side for side in (0, 1) if in_use[side] and seen.has_eye(side)]
            shifts += eyes[sides, SHIFT_XY].tolist()
        across, down = np.median(shifts or [(0, 0)], axis=0)
        params[parameters.EYES_X] += across
        params[parameters.EYES_Y] += down
        params[parameters.EYES_Z] -= _NOSE_SLOPE * down


def recenter(model: bytes, samples: Sequence[TrainingSample]) -> bytes:
    corrected = read_model(model)
    settled = [sample for sample in samples if sample.time_s >= samples[0].time_s + SETTLE_S]
    observed = [
        (sample, read_observation(sample.observation, corrected.method))
        for sample in settled
        if sample.observation
    ]
    method = METHOD_TABLE[corrected.method]
    if method.wears_strip and not method.baseline:
        _reseat(corrected, [seen for _, seen in observed])
    replay = Replay(corrected)
    misses = [
        (sample.target_x - gaze[0], sample.target_y - gaze[1])
        for sample, seen in observed
        if (gaze := replay.gaze(seen))
    ]
    if len(misses) < max(_FEWEST_FRAMES, len(settled) / 3):
        raise GazeletError(
            f"The eyes were tracked in {len(misses)} of {len(settled)} frames, too few to recenter. "
            "Seat the spectacles as they were and try again, or calibrate afresh."
        )
    offset = np.median(misses, axis=0)
    if np.median(np.hypot(*(misses - offset).T)) > _WIDEST_SCATTER * corrected.screen_width_px:
        raise GazeletError("The gaze did not rest on the target. Try again, and look at it until it goes.")
    corrected.params[parameters.OFFSET_X] += offset[0]
    corrected.params[parameters.OFFSET_Y] += offset[1]
    return corrected.to_bytes()
