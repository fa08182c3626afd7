"""Correcting a model from one target, after the spectacles have moved."""

from collections.abc import Sequence

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.lessons import read_observation
from gazelet.training.replay import Replay, read_model
from gazelet.training.samples import TrainingSample
from gazelet_firmware import person as p
from gazelet_firmware.gaze import geometry
from gazelet_firmware.gaze.mapper import Mapper
from gazelet_firmware.model import Model
from gazelet_firmware.observation import Observation

_ARRIVAL_S = 0.6
_FEWEST_FRAMES = 3
_WIDEST_SCATTER = 0.08  # of the screen's width


def _follow_sockets(model: Model, observations: Sequence[Observation]) -> None:
    """Move the eyeballs in the head's frame to where the sockets are now seen."""
    replay = Replay(model)
    if not isinstance(replay.mapper, Mapper):
        return
    for _ in range(3):
        shifts = []
        for seen in observations:
            replay.gaze(seen)
            records = np.reshape(replay.mapper.eyes, (2, -1))[np.array(replay.mapper.usable) > 0]
            shifts += records[:, geometry.SHIFT : geometry.SHIFT + 2].tolist()
        if shifts:
            x, y = np.median(shifts, axis=0)
            model.person[p.EYES_X] += x
            model.person[p.EYES_Y] += y


def recenter(model: bytes, samples: Sequence[TrainingSample]) -> bytes:
    corrected = read_model(model)
    settled = [sample for sample in samples if sample.time_s >= samples[0].time_s + _ARRIVAL_S]
    looks = [(sample, read_observation(sample.observation)) for sample in settled if sample.observation]
    _follow_sockets(corrected, [seen for _, seen in looks])
    replay = Replay(corrected)
    misses = [
        (sample.target_x - gaze[0], sample.target_y - gaze[1])
        for sample, seen in looks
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
    corrected.person[p.OFFSET_X] += offset[0]
    corrected.person[p.OFFSET_Y] += offset[1]
    return corrected.to_bytes()
