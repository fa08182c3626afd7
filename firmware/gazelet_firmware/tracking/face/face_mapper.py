"""Gaze from a bare face, whose own surface stands in for the strip."""

from array import array

from ...formats import head_pose as record
from ...formats.model import Model
from ...formats.observation import HEAD, Observation
from ...formats.parameters import FACE_LIKENESS, REST_PITCH, REST_YAW
from ...formats.reading import EYES_LOST, NAN, Reading
from ...kernels.buffers import floats
from ..gaze import eye_model as geometry
from ..gaze.eye_model import TRUST
from ..gaze.gaze_mapper import Mapper
from ..gaze.validity import WORST_MISFIT
from .alignment import SCRATCH_SIZE, align, note_angles
from .bandpass import Bands

# Yaw and pitch from the resting pose, in radians. Most frames need only the first.
_GUESSES = ((0.0, 0.0), (0.3, 0.2), (-0.3, 0.2), (0.3, -0.2), (-0.3, -0.2))
_POSE_SIZE = record.ORIGIN + 3
# Shares of the usual likeness.
GOOD_LIKENESS = 0.9  # enough to stop guessing
_WHOLE = 0.85  # Below this, part of the face may be hidden, and both eyes must vouch for the pose.
_UNLIKE = 0.7  # a misfit of 1
LEAST_LIKENESS = 0.6  # Most strangers fall short of this.


def shows_face(observation: Observation) -> bool:
    return len(observation.pictures) > 2


def without_face(observation: Observation, head: "array[float]") -> Observation:
    """With the pose that was found in the face's picture, in place of that picture."""
    numbers = observation.numbers[:]
    numbers[HEAD : HEAD + _POSE_SIZE] = head[:_POSE_SIZE]
    return Observation(numbers, observation.pictures[:2])


class HeadPlacer:
    def __init__(self, surface: "array[float]", person: "array[float]") -> None:
        self._surface = array("d", surface)
        self._guesses = [(person[REST_YAW] + yaw, person[REST_PITCH] + pitch) for yaw, pitch in _GUESSES]
        self._usual = max(person[FACE_LIKENESS], 0.1)
        self._bands = Bands()
        self._scratch, self._pose = floats(SCRATCH_SIZE), floats(record.SIZE)

    def place(self, observation: Observation, head: "array[float]") -> float:
        """Refine the head that the irises gave. Returns the face's likeness, as a share of the usual."""
        if not shows_face(observation):
            head[:_POSE_SIZE] = observation.numbers[HEAD : HEAD + _POSE_SIZE]
            note_angles(head)
            return 1.0
        self._bands.split(observation.pictures[2])
        rough, best = head[:], 0.0
        for yaw, pitch in self._guesses:
            likeness = align(self._bands.tones, rough, yaw, pitch, self._surface, self._pose, self._scratch)
            if likeness > best:
                best, head[:] = likeness, self._pose
            if best > GOOD_LIKENESS * self._usual:
                break
        return best / self._usual


class FaceMapper(Mapper):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._placer = HeadPlacer(model.surface, model.person)

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        likeness = self._placer.place(observation, head)
        if likeness < LEAST_LIKENESS:
            reading.state, self.misfit = EYES_LOST, WORST_MISFIT
            return
        super().map(observation, head, reading)
        vouched_for = self.eyes[TRUST] and self.eyes[geometry.SIZE + TRUST] and self.misfit < 1
        if likeness < _WHOLE and not vouched_for:
            reading.state, reading.raw_x, reading.raw_y = EYES_LOST, NAN, NAN
        self.misfit = max(self.misfit, (1 - likeness) / (1 - _UNLIKE))
