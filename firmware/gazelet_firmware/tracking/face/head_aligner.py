"""A calibrated head's pose in one observation, from as many first guesses as it takes.

A frame starts afresh, from the coarse band to the fine, unless the last pose is a moment old and still fits.
Either way it is aligned to the surface alone, so nothing drifts.
"""

import math
from array import array

import numpy as np

from ...formats import head_pose
from ...formats.model import POINT_SIZE, SURFACE_POINTS
from ...formats.observation import HEAD, Observation
from ...formats.parameters import FACE_CORRELATION, REST_PITCH, REST_YAW
from ...kernels.buffers import floats
from .alignment import BandAligner, expression_strength
from .bandpass import COARSE, FINE, MIDDLE, Bands
from .face_modes import MODES
from .surface_sampling import X, Y, note_angles, start_head, view_of

# Yaw and pitch from the resting pose, in radians. Most frames need only the first.
_GUESSES = ((0.0, 0.0), (0.3, 0.2), (-0.3, 0.2), (0.3, -0.2), (-0.3, -0.2))
_SAME_TURN = 0.02  # radians
_CLEARLY_MORE = 1.25  # inliers, which then outweigh the correlation
_WARM_LOSS, _WARM_MEMORY = 0.015, 0.1  # of correlation, beyond which a frame starts afresh
_STEPS = (6, 8, 8)  # at most, by band
_POSE_SIZE = head_pose.ORIGIN_Z + 1
_ANGLES = slice(head_pose.YAW, head_pose.PITCH + 1)
# The expected error, rounded from a fit to rendered people's later sittings.
_CORRELATED = 2.5  # Neighbouring points' residuals are not independent.
_DEPTH_ERROR = 0.05  # A surface that is too deep or too flat misjudges every turn by this share.
_PITCH_PER_EXPRESSION = 0.025  # radians: the modes leave some of an expression in the pitch.
_UNLIKE_CORRELATION, _UNLIKE_EXPRESSION = 0.1, 4.0  # Each alone gives a mismatch of 1.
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
        parts = np.split(np.reshape(surface, (-1, POINT_SIZE)), np.cumsum(SURFACE_POINTS)[:-1])
        self._fine, self._middle, self._coarse = (
            BandAligner(band, points, rigid=band == COARSE) for band, points in enumerate(parts)
        )
        self._guesses = [(params[REST_YAW] + yaw, params[REST_PITCH] + pitch) for yaw, pitch in _GUESSES]
        self._usual = max(params[FACE_CORRELATION], 0.1)
        self.inliers = 0.0  # their share, in the last face
        self._bands, self._expression, self._last_correlation = Bands(), 0.0, 0.0
        self._pose, self._coefficients = floats(head_pose.SIZE), np.zeros(MODES, np.float32)

    def align(
        self, observation: Observation, rough: "array[float]", soon_after: bool = False
    ) -> "tuple[array[float], float]":
        """From the irises' rough pose: the aligned one, and its correlation as a share of the usual."""
        head, best, best_inliers = rough[:], 0.0, 0.0
        if not shows_face(observation):
            head[:_POSE_SIZE] = observation.numbers[HEAD : HEAD + _POSE_SIZE]
            note_angles(head)
            return head, 1.0
        self._bands.split(observation.crops[2])
        view = view_of(observation.numbers, rough)
        if soon_after and self._last_correlation > MIN_CORRELATION * self._usual:
            head[:_POSE_SIZE] = self._pose[:_POSE_SIZE]
            self._pose[:] = head
            correlation = self._refine(view, resume=True)
            if correlation > self._last_correlation - _WARM_LOSS and self._pose[head_pose.ORIGIN_Z] > 1:
                self._last_correlation += _WARM_MEMORY * (correlation - self._last_correlation)
                self.inliers = self._fine.inlier_share()
                return self._pose[:], correlation / self._usual
        for yaw, pitch in self._guesses:
            correlation = self._align_from(view, yaw, pitch)
            # Another day's face never correlates well, but two guesses that meet have found it.
            met = best > MIN_CORRELATION and math.dist(self._pose[_ANGLES], head[_ANGLES]) < _SAME_TURN
            # A pose that lays the mouth on a finger can correlate better than the true one, but fits less.
            inliers = self._fine.inlier_share()
            margin = 1 / _CLEARLY_MORE if correlation > best else _CLEARLY_MORE
            if inliers > margin * best_inliers and self._pose[head_pose.ORIGIN_Z] > 1:
                best, best_inliers, head[:] = correlation, inliers, self._pose
                self._expression = expression_strength(self._coefficients)
            if met or best > GOOD_CORRELATION * self._usual:
                break
        self._pose[:], self._last_correlation, self.inliers = head, best, best_inliers
        return head, best / self._usual

    def mismatch(self, correlation: float) -> float:
        """Of the last face: near 0 for this person. A stranger fits only through a strong expression."""
        return (1 - correlation) / _UNLIKE_CORRELATION + self._expression / _UNLIKE_EXPRESSION

    def _align_from(self, view: "array[float]", yaw: float, pitch: float) -> float:
        """Leaves a head record in `_pose`. Returns the correlation."""
        bands, pose, coefficients = self._bands.intensity, self._pose, self._coefficients
        start_head(view, yaw, pitch, pose)
        coefficients[:] = 0
        self._coarse.descend(bands, view, pose, coefficients, _STEPS[COARSE])
        self._middle.descend(bands, view, pose, coefficients, _STEPS[MIDDLE], shrink_from=2)
        return self._refine(view)

    def _refine(self, view: "array[float]", *, resume: bool = False) -> float:
        pose = self._pose
        self._fine.descend(self._bands.intensity, view, pose, self._coefficients, _STEPS[FINE], resume=resume)
        note_angles(pose)
        correlation = self._fine.correlation()
        self._note_variances(pose, _CORRELATED / min(max(correlation / self._usual, 0.1), 1.0) ** 2)
        return correlation

    def _note_variances(self, pose: "array[float]", inflation: float) -> None:
        """A face that fits worse than usual has more in its residuals than noise."""
        (yaw, pitch), (rest_yaw, rest_pitch) = pose[_ANGLES], self._guesses[0]
        pose[head_pose.YAW_VARIANCE] = (
            inflation * self._fine.turn_variance(pose, Y) + (_DEPTH_ERROR * (yaw - rest_yaw)) ** 2
        )
        pose[head_pose.PITCH_VARIANCE] = (
            inflation * self._fine.turn_variance(pose, X)
            + (_DEPTH_ERROR * (pitch - rest_pitch)) ** 2
            + _PITCH_PER_EXPRESSION**2 * expression_strength(self._coefficients)
        )
