"""Maximum a posteriori fit of the firmware's eye model, by robust nonlinear least squares.

cost = sum rho((gaze - target) / noise) + sum ((parameter - prior_mean) / prior_sigma)**2
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import least_squares

from gazelet.training.arrays import ANCHOR_XY, GAZE_XY, IRIS_XY, SHIFT_XY, Flags, Indices, Reals
from gazelet.training.dataset import Dataset
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats import eye_state, head_pose, observation, parameters
from gazelet_firmware.tracking.gaze import eye_model

MOST_ROWS = 360
_USUAL_SCREEN_MM = 400.0
_SAMPLES_PER_TARGET = 3  # A target's frames are worth about this many independent ones.
_LEAST_NOISE = 0.015  # of the screen's width
_SESSION_SLIP_MM = 3.0
_SHIFT_MM = 0.6  # how far an anchor is expected from where the pose puts it
# Prior standard deviations, in each parameter's own unit.
_PRIOR_SIGMA = {
    parameters.EYES_X: 5.0,
    parameters.EYES_Y: 6.0,
    parameters.EYES_Z: 5.0,
    parameters.EYES_APART: 2.5,
    parameters.EYES_SKEW: 2.0,
    parameters.EYES_TWIST: 1.5,
    parameters.ANCHOR_GAIN: 0.3,
    parameters.RADIUS: 1.0,
    parameters.KAPPA_X: 0.04,
    parameters.KAPPA_Y: 0.06,
    parameters.KAPPA_APART: 0.04,
    parameters.KAPPA_SKEW: 0.02,
    parameters.TILT: 0.15,
    parameters.PAN: 0.08,
    parameters.ROLL: 0.03,
    parameters.CAMERA_Z: 25.0,
}


@dataclass(frozen=True)
class Landmarks:
    """Each iris and anchor: rows, by eye, in mm from its crop's centre."""

    irises: Reals
    anchors: Reals | None

    def take(self, rows: Flags | Indices) -> "Landmarks":
        return Landmarks(self.irises[rows], None if self.anchors is None else self.anchors[rows])


class EyeModel:
    """A method supplies `estimate_head_pose`, and may change `prior_sigma` and `params` before fitting."""

    def __init__(self, dataset: Dataset, sample_set: SampleSet) -> None:
        self.params = np.array(parameters.default_parameters(*dataset.frame_px))
        self.slips_mm = np.zeros((dataset.session_indices.max() + 1, 3))  # of earlier sessions, from the last
        self.noise_px = np.full(2, 0.03 * sample_set.screen.width_px)  # by eye
        self.prior_sigma = dict(_PRIOR_SIGMA)
        # Errors of measurement repeat with the pose and the gaze, so they never average away.
        self._least_noise_px = _LEAST_NOISE * sample_set.screen.width_px
        self._prior_mean: Reals | None = None
        self._guess_camera(dataset, sample_set)
        self._guess_screen(sample_set)

    def estimate_head_pose(self, numbers: Reals, heads: Reals) -> None:
        raise NotImplementedError

    def heads(self, dataset: Dataset) -> Reals:
        heads = np.empty((len(dataset), head_pose.SIZE))
        self.estimate_head_pose(dataset.numbers, heads)
        return self._slipped(heads, dataset, self.slips_mm)

    def eyes(self, dataset: Dataset, landmarks: Landmarks | None, heads: Reals | None = None) -> Reals:
        """The firmware's eye records: rows, by eye."""
        heads = self.heads(dataset) if heads is None else heads
        eyes = np.zeros((len(heads), 2, eye_state.SIZE))
        eyes[..., eye_state.WEIGHT] = dataset.usable
        eye_model.project_anchors(len(heads), heads, self.params, eyes)
        if landmarks:
            eyes[..., IRIS_XY] = landmarks.irises
        if landmarks and landmarks.anchors is not None:
            eyes[..., SHIFT_XY] = landmarks.anchors - eyes[..., ANCHOR_XY]
        eye_model.cast_gaze_rays(len(heads), heads, self.params, eyes)
        return eyes

    def init_eye_centres(self, dataset: Dataset) -> None:
        """Put the anchors under the irises, as a start."""
        anchors = self.eyes(dataset, None)[..., ANCHOR_XY]
        self.params[[parameters.EYES_X, parameters.EYES_Y]] -= np.median(anchors[dataset.usable], axis=0)

    def gaze(self, dataset: Dataset, landmarks: Landmarks | None) -> Reals:
        weights = (dataset.usable / self.noise_px**2)[..., None]
        by_eye = self.eyes(dataset, landmarks)[..., GAZE_XY]
        return np.asarray((by_eye * weights).sum(axis=1) / weights.sum(axis=1))

    def on_target(self, dataset: Dataset, eyes: Reals) -> Reals:
        """Where each iris must be if it is on the target, by Newton's method."""
        heads, eyes = self.heads(dataset), eyes.copy()

        def gaze_at(irises: Reals) -> Reals:
            eyes[..., IRIS_XY] = irises
            eye_model.cast_gaze_rays(len(heads), heads, self.params, eyes)
            return eyes[..., GAZE_XY].copy()

        irises = eyes[..., IRIS_XY].copy()
        for _ in range(5):
            here = gaze_at(irises)
            jacobian = (
                np.stack([gaze_at(irises + nudge) - here for nudge in 0.01 * np.eye(2)], axis=-1) / 0.01
            )
            step = np.linalg.solve(jacobian + 1e-6 * np.eye(2), (dataset.targets[:, None] - here)[..., None])
            irises += np.clip(step[..., 0], -2, 2)
        return irises

    def fit(self, dataset: Dataset, landmarks: Landmarks | None) -> None:
        """Update `params` and `noise_px`. The loss is robust, so outliers count for little."""
        prior_mean = self._prior_mean = self.params.copy() if self._prior_mean is None else self._prior_mean
        rows = dataset.spread(MOST_ROWS)
        dataset = dataset.take(rows)
        landmarks = landmarks and landmarks.take(rows)
        free, prior_sigma = np.array(list(self.prior_sigma)), np.array(list(self.prior_sigma.values()))
        weights = dataset.usable[..., None] * np.sqrt(
            _SAMPLES_PER_TARGET * dataset.target_count / len(rows) / 2
        )
        noise_px = np.maximum(self.noise_px, self._least_noise_px)
        placed: dict[bytes, Reals] = {}

        def errors(z_scores: Reals) -> Reals:
            self.params[free] = prior_mean[free] + prior_sigma * z_scores[: len(free)]
            self.params[list(parameters.DIVISORS)] = np.maximum(
                self.params[list(parameters.DIVISORS)], 0.1 * prior_mean[list(parameters.DIVISORS)]
            )
            key = self.params[: parameters.EYES_X].tobytes()  # Most numbers leave the heads' poses alone.
            if key not in placed:
                self.slips_mm[:] = 0
                placed[key] = self.heads(dataset)
            self.slips_mm[:-1] = _SESSION_SLIP_MM * z_scores[len(free) :].reshape(-1, 3)
            eyes = self.eyes(dataset, landmarks, self._slipped(placed[key], dataset, self.slips_mm))
            misses = (eyes[..., GAZE_XY] - dataset.targets[:, None]) / noise_px[:, None]
            return np.concatenate([misses, eyes[..., SHIFT_XY] / _SHIFT_MM], axis=-1)

        def residuals(z_scores: Reals) -> Reals:
            misses = errors(z_scores)
            return np.concatenate([(weights * misses / (1 + misses**2 / 4) ** 0.25).ravel(), z_scores])

        start = np.concatenate(
            [(self.params - prior_mean)[free] / prior_sigma, self.slips_mm[:-1].ravel() / _SESSION_SLIP_MM]
        )
        best = least_squares(residuals, start, jac=partial(jacobian_of, residuals), ftol=2e-3, max_nfev=14).x
        misses = np.linalg.norm(errors(best)[..., :2], axis=-1)
        for side in np.flatnonzero(dataset.usable.any(axis=0)):
            self.noise_px[side] = noise_px[side] * max(
                np.median(misses[dataset.usable[:, side], side]) / 1.18, 0.05
            )

    @staticmethod
    def _slipped(heads: Reals, dataset: Dataset, slips_mm: Reals) -> Reals:
        if len(slips_mm) == 1:
            return heads
        moved = heads.copy()
        axes = heads[:, : head_pose.ORIGIN_X].reshape(-1, 3, 3)
        moved[:, head_pose.ORIGIN_X : head_pose.ORIGIN_Z + 1] += np.einsum(
            "nij,nj->ni", axes, slips_mm[dataset.session_indices]
        )
        return moved

    def _guess_camera(self, dataset: Dataset, sample_set: SampleSet) -> None:
        params, numbers = self.params, dataset.numbers
        focals = numbers[:, observation.FOCAL]
        params[parameters.OPTICS_KNOWN] = focals.any()
        if focals.any():
            params[parameters.FOCAL_PX] = np.median(focals[focals > 0])
            return
        if sample_set.distance_mm:
            px = np.median(np.hypot(numbers[:, observation.STEP_X], numbers[:, observation.STEP_Y]))
            params[parameters.FOCAL_PX] = px * sample_set.distance_mm
        self.prior_sigma[parameters.FOCAL_PX] = 0.3 * params[parameters.FOCAL_PX]

    def _guess_screen(self, sample_set: SampleSet) -> None:
        params, screen = self.params, sample_set.screen
        params[parameters.PX_PER_MM] = screen.width_px / (screen.width_mm or _USUAL_SCREEN_MM)
        if screen.height_mm and screen.width_mm:
            params[parameters.PX_TALL] = screen.height_px / screen.height_mm / params[parameters.PX_PER_MM]
        params[parameters.CAMERA_X], params[parameters.CAMERA_Y] = (
            screen.width_px / 2,
            -0.05 * screen.height_px,
        )
        params[parameters.TILT] = 0.2
        self.prior_sigma |= {
            parameters.PX_PER_MM: params[parameters.PX_PER_MM] * (0.02 if screen.width_mm else 1.0),
            parameters.PX_TALL: 0.03,
            parameters.CAMERA_X: 0.15 * screen.width_px,
            parameters.CAMERA_Y: 0.3 * screen.height_px,
        }


def jacobian_of(function: Callable[[Reals], Reals], at: Reals) -> Reals:
    """Forward differences, with wide steps because the pose's own iteration leaves a little noise."""
    here = function(at)
    return np.column_stack([function(at + nudge) - here for nudge in 0.02 * np.eye(len(at))]) / 0.02
