"""Correcting a model from one target, after the spectacles have moved."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares

from gazelet.errors import GazeletError
from gazelet.training.lessons import read_observation
from gazelet.training.quantize import Reals
from gazelet.training.replay import Replay, read_model
from gazelet.training.samples import TrainingSample
from gazelet_firmware import person as p
from gazelet_firmware.gaze import geometry
from gazelet_firmware.gaze.mapper import Mapper
from gazelet_firmware.model import Model
from gazelet_firmware.observation import Observation
from gazelet_firmware.reading import eyes_in_use

_ARRIVAL_S = 0.6
_FEWEST_FRAMES = 3
_FARTHEST_SLIP_MM = 8.0
_NOSE_SLOPE = 0.5  # Spectacles that slide down a nose also move forward, by about half as much.
_WIDEST_SCATTER = 0.08  # of the screen's width


def _reseat(model: Model, looks: Sequence[tuple[TrainingSample, Observation]]) -> None:
    """Move the eyeballs in the head's frame until the eye model alone looks at the target."""
    replay, person = Replay(model), model.person
    assert isinstance(replay.mapper, Mapper)
    heads, records, found, targets = [], [], [], []
    for sample, seen in looks:
        replay.gaze(seen)
        heads.append(np.array(replay.head))
        records.append(np.reshape(replay.mapper.eyes.tolist(), (2, -1)))
        found.append([seen.has_eye(0), seen.has_eye(1)])
        targets.append([(sample.target_x, sample.target_y)] * 2)
    usable = np.array(found, bool).reshape(-1, 2) & eyes_in_use(model.eyes)
    if not usable.any():
        return
    eyes, poses, start = np.array(records), np.array(heads), person[p.EYES_X : p.EYES_Z + 1]
    eyes[..., geometry.SHIFT : geometry.SHIFT + 2] = 0

    def miss(slip: Reals) -> Reals:
        person[p.EYES_X], person[p.EYES_Y] = start[0] + slip[0], start[1] + slip[1]
        person[p.EYES_Z] = start[2] - _NOSE_SLOPE * slip[1]
        geometry.aim_eyes(len(eyes), poses, person, eyes)
        return np.asarray(np.median((eyes[..., geometry.GAZE : geometry.GAZE + 2] - targets)[usable], axis=0))

    miss(least_squares(miss, np.zeros(2), bounds=(-_FARTHEST_SLIP_MM, _FARTHEST_SLIP_MM)).x)


def recenter(model: bytes, samples: Sequence[TrainingSample]) -> bytes:
    corrected = read_model(model)
    settled = [sample for sample in samples if sample.time_s >= samples[0].time_s + _ARRIVAL_S]
    looks = [
        (sample, read_observation(sample.observation, corrected.method))
        for sample in settled
        if sample.observation
    ]
    if corrected.method == "strip":
        _reseat(corrected, looks)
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
