"""The firmware's own mapping, run on stored observations."""

from collections.abc import Iterable
from itertools import repeat

from gazelet.errors import GazeletError
from gazelet.training.dataset import read_model, read_observation
from gazelet_firmware.formats import observation
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import TRACKING
from gazelet_firmware.tracking.methods import make_mapper, make_observer


class Replay:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._observer = make_observer(model.method)
        self.mapper = make_mapper(model)

    def gaze(self, seen: Observation, time_s: float | None = None) -> tuple[float, float] | None:
        model = self._model
        width, height = int(seen.numbers[observation.WIDTH]), int(seen.numbers[observation.HEIGHT])
        if (width, height) != (model.frame_width, model.frame_height):
            raise GazeletError(
                f"The profile is for a camera of {model.frame_width} x {model.frame_height} px, and these "
                f"frames are {width} x {height}. Use that camera, or calibrate with this one."
            )
        time_ns = None if time_s is None else round(time_s * 1e9)
        gaze = self.mapper.map(seen, self._observer.head_pose(seen.numbers, model.params), time_ns)
        return (gaze.x, gaze.y) if gaze.state == TRACKING else None


def gaze_of(
    model: bytes, observations: Iterable[bytes], times_s: Iterable[float | None] = repeat(None)
) -> list[tuple[float, float] | None]:
    """Without their times, the observations are unrelated."""
    read = read_model(model)
    replay = Replay(read)
    return [
        replay.gaze(read_observation(packed, read.method), time_s) if packed else None
        for packed, time_s in zip(observations, times_s, strict=False)
    ]
