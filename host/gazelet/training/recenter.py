"""Correcting a model from one target: offset += median(target - gaze), after moving the eye centres."""

from collections.abc import Sequence

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.dataset import read_observation
from gazelet.training.replay import Replay, read_model
from gazelet.training.samples import SETTLE_S, TrainingSample
from gazelet_firmware.formats import parameters

_FEWEST_FRAMES = 3
_WIDEST_SCATTER = 0.08  # of the screen's width


def recenter(model: bytes, samples: Sequence[TrainingSample]) -> bytes:
    corrected = read_model(model)
    settled = [sample for sample in samples if sample.time_s >= samples[0].time_s + SETTLE_S]
    observed = [
        (sample, read_observation(sample.observation, corrected.method))
        for sample in settled
        if sample.observation
    ]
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
