"""A calibrated head's pose in one observation, from as many first guesses as it takes."""

from array import array

from ...formats import head_pose
from ...formats.observation import HEAD, Observation
from ...formats.parameters import FACE_CORRELATION, REST_PITCH, REST_YAW
from ...kernels.buffers import floats
from .alignment import SCRATCH_SIZE, align, note_angles
from .bandpass import Bands

# Yaw and pitch from the resting pose, in radians. Most frames need only the first.
_GUESSES = ((0.0, 0.0), (0.3, 0.2), (-0.3, 0.2), (0.3, -0.2), (-0.3, -0.2))
_POSE_SIZE = head_pose.ORIGIN_Z + 1
# Shares of the usual correlation.
GOOD_CORRELATION = 0.9  # enough to stop guessing
MIN_CORRELATION = 0.6  # Most strangers fall short of this.


def shows_face(observation: Observation) -> bool:
    return len(observation.crops) > 2


def without_face(observation: Observation, head: "array[float]") -> Observation:
    """With the pose that was found in the face's crop, in place of that crop."""
    numbers = observation.numbers[:]
    numbers[HEAD : HEAD + _POSE_SIZE] = head[:_POSE_SIZE]
    return Observation(numbers, observation.crops[:2])


class HeadAligner:
    def __init__(self, surface: "array[float]", params: "array[float]") -> None:
        self._surface = array("d", surface)
        self._guesses = [(params[REST_YAW] + yaw, params[REST_PITCH] + pitch) for yaw, pitch in _GUESSES]
        self._usual = max(params[FACE_CORRELATION], 0.1)
        self._bands = Bands()
        self._scratch, self._pose = floats(SCRATCH_SIZE), floats(head_pose.SIZE)

    def align(self, observation: Observation, rough: "array[float]") -> "tuple[array[float], float]":
        """From the irises' rough pose: the aligned one, and its correlation as a share of the usual."""
        head, best = rough[:], 0.0
        if not shows_face(observation):
            head[:_POSE_SIZE] = observation.numbers[HEAD : HEAD + _POSE_SIZE]
            note_angles(head)
            return head, 1.0
        self._bands.split(observation.crops[2])
        for yaw, pitch in self._guesses:
            correlation = align(
                self._bands.intensity, rough, yaw, pitch, self._surface, self._pose, self._scratch
            )
            if correlation > best:
                best, head[:] = correlation, self._pose
            if best > GOOD_CORRELATION * self._usual:
                break
        return head, best / self._usual
