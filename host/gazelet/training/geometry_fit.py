"""Maximum a posteriori fit of the firmware's eye model, by robust nonlinear least squares.

cost = sum rho((gaze - target) / noise) + sum ((parameter - prior_mean) / prior_sigma)**2
The solver is the trust region reflective method (Branch, Coleman and Li 1999).
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from gazelet.training.arrays import ANCHOR_XY, GAZE_XY, IRIS_XY, REGION_XY, SHIFT_XY, SLIP_XY, Reals
from gazelet.training.dataset import Dataset
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats import eye_state, head_pose, observation, parameters
from gazelet_firmware.tracking.gaze import eye_model

MOST_ROWS = 360
_USUAL_SCREEN_MM = 400.0
_SAMPLES_PER_TARGET = 3  # A target's frames are worth about this many independent ones.
_LEAST_NOISE = 0.015  # of the screen's width
_RAYLEIGH_MEDIAN = 1.18  # the median length of a normal error in two axes, in standard deviations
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
    parameters.RADIUS: 1.0,
    parameters.VERTICAL_GAIN: 0.08,
    parameters.KAPPA_X: 0.04,
    parameters.KAPPA_Y: 0.06,
    parameters.KAPPA_APART: 0.04,
    parameters.KAPPA_SKEW: 0.02,
    parameters.TILT: 0.15,
    parameters.PAN: 0.08,
    parameters.ROLL: 0.03,
    parameters.CAMERA_Z: 25.0,
}
_REGION_OFFSETS = slice(parameters.REGION_OFFSET, parameters.REGION_AHEAD)
_REGION_SIGMA = dict.fromkeys(range(parameters.REGION_OFFSET, parameters.REGION_AHEAD), 3.0) | {
    parameters.REGION_AHEAD: 1.2,
    parameters.REGION_AHEAD + 1: 1.2,
    parameters.REGION_DRAG: 0.03,
    parameters.REGION_DRAG + 1: 0.07,
}
_USUAL_IRIS_MM = np.array([1.5, 0.0])  # outward and down from between the eye's corners


class EyeModel:
    """A method supplies `estimate_head_pose`, and may change `prior_sigma` and `params` before fitting."""

    def __init__(self, dataset: Dataset, sample_set: SampleSet) -> None:
        self.params = np.array(parameters.default_parameters(*dataset.frame_px))
        self.slips_mm = np.zeros((dataset.session_indices.max() + 1, 3))  # of earlier sessions, from the last
        self.noise_px = np.full(2, 0.03 * sample_set.screen.width_px)  # by eye
        self.prior_sigma = dict(_PRIOR_SIGMA)
        # Errors of measurement repeat with the pose and the gaze, so they never average away.
        self._least_noise_px = _LEAST_NOISE * sample_set.screen.width_px
        self._prior_mean: Reals = np.empty(0)  # the parameters before the first fit
        self._guess_camera(dataset, sample_set)
        self._guess_screen(sample_set)

    def estimate_head_pose(self, numbers: Reals, heads: Reals) -> None:
        raise NotImplementedError

    def heads(self, dataset: Dataset) -> Reals:
        heads = np.empty((len(dataset), head_pose.SIZE))
        self.estimate_head_pose(dataset.numbers, heads)
        return self._slipped(heads, dataset)

    def eyes(self, dataset: Dataset, heads: Reals | None = None, *, registered: bool = False) -> Reals:
        """The firmware's eye records: rows, by eye. Unless `registered`, the pose alone places them."""
        heads, eyes = self.heads(dataset) if heads is None else heads, dataset.eyes.copy()
        eyes[..., eye_state.WEIGHT] = dataset.usable
        eye_model.project_anchors(len(heads), heads, self.params, eyes)
        if registered:
            eye_model.measure_shifts(0, 2 * len(heads), heads, self.params, eyes)
            eyes[..., SLIP_XY] = eyes[..., SHIFT_XY]
        eye_model.cast_gaze_rays(len(heads), heads, self.params, eyes)
        return eyes

    def rest_at(self, heads: Reals) -> None:
        """Takes their median turn for the resting one."""
        turns = heads[:, [head_pose.YAW, head_pose.PITCH]]
        self.params[[parameters.REST_YAW, parameters.REST_PITCH]] = np.median(turns, axis=0)

    def init_eye_centres(self, dataset: Dataset) -> None:
        """Put the anchors under the irises, as a start."""
        anchors = self.eyes(dataset)[..., ANCHOR_XY]
        self.params[[parameters.EYES_X, parameters.EYES_Y]] -= np.median(anchors[dataset.usable], axis=0)

    def orient_camera(self, dataset: Dataset) -> None:
        """Find which side of the camera is up, and whether it mirrors, by which way follows the targets."""
        params = self.params
        tall, tilt = params[parameters.PX_TALL], params[parameters.TILT]
        targets = dataset.targets - dataset.targets.mean(axis=0)

        def agreement(way: tuple[int, int]) -> float:
            roll, mirror = way[0] * np.pi / 2, way[1]
            params[[parameters.ROLL, parameters.PX_TALL]] = roll, mirror * tall
            # The camera looks down at the user, whichever of its own axes that is about.
            params[[parameters.TILT, parameters.PAN]] = mirror * tilt * np.array([np.cos(roll), np.sin(roll)])
            gaze = self.gaze(dataset)
            z_scores = (gaze - gaze.mean(axis=0)) / gaze.std(axis=0)
            return float(np.sum(z_scores * targets / targets.std(axis=0)))

        best = max(product(range(4), (1, -1)), key=agreement)
        agreement(best)
        if best[0] % 2:
            sigma = self.prior_sigma
            sigma[parameters.TILT], sigma[parameters.PAN] = sigma[parameters.PAN], sigma[parameters.TILT]

    def init_regions(self, dataset: Dataset) -> Reals:
        """Centre each template between the eye's corners, as far as the irises tell. Returns the regions."""
        heads = self.heads(dataset)
        eyes = self.eyes(dataset, heads)
        for side in np.flatnonzero(dataset.usable.any(axis=0)).tolist():
            eye_model.predict_regions(0, 2 * len(heads), heads, self.params, eyes)
            seen = eyes[dataset.usable[:, side], side]
            irises = np.median(seen[:, IRIS_XY] - seen[:, REGION_XY], axis=0)
            self._region_offset(side)[:] += irises - _USUAL_IRIS_MM * [2 * side - 1, 1]
        self._prior_mean[_REGION_OFFSETS] = self.params[_REGION_OFFSETS]
        eye_model.predict_regions(0, 2 * len(heads), heads, self.params, eyes)
        return eyes[..., REGION_XY]

    def fit_stand_by(self, dataset: Dataset, side: int) -> None:
        """Aim an eye that the fit left out at the targets, or, if it never showed, mirror the other."""
        self._region_offset(side)[:] = self._region_offset(1 - side) * [-1, 1]
        if dataset.usable[:, side].any():
            eyes = self.eyes(dataset, registered=True)
            misses_mm = (self.on_target(dataset, eyes) - eyes[..., IRIS_XY])[dataset.usable[:, side], side]
            self._region_offset(side)[:] += np.median(misses_mm, axis=0)

    def gaze(self, dataset: Dataset) -> Reals:
        weights = (dataset.usable / self.noise_px**2)[..., None]
        return np.asarray((self.eyes(dataset)[..., GAZE_XY] * weights).sum(axis=1) / weights.sum(axis=1))

    def _region_offset(self, side: int) -> Reals:
        return self.params[_REGION_OFFSETS][2 * side : 2 * side + 2]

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
            jacobian = np.stack([gaze_at(irises + nudge) - here for nudge in 0.01 * np.eye(2)], -1) / 0.01
            step = np.linalg.solve(jacobian + 1e-6 * np.eye(2), (dataset.targets[:, None] - here)[..., None])
            irises += np.clip(step[..., 0], -2, 2)
        return irises

    def fit(self, dataset: Dataset, *, registered: bool = False) -> None:
        """Update `params` and `noise_px`. The loss is robust, so outliers count for little."""
        prior_mean = self._prior_mean = self._prior_mean if len(self._prior_mean) else self.params.copy()
        rows = dataset.spread(MOST_ROWS)
        dataset = dataset.take(rows)
        sigmas = self.prior_sigma | (_REGION_SIGMA if registered else {})
        free, prior_sigma = np.array(list(sigmas)), np.array(list(sigmas.values()))
        heavy_tailed = np.flatnonzero(np.isin(free, (parameters.CAMERA_X, parameters.CAMERA_Y)))
        independent_share = _SAMPLES_PER_TARGET * dataset.target_count / len(rows)
        weights = np.repeat(dataset.usable, 4) * np.sqrt(independent_share / 2)
        noise_px = np.maximum(self.noise_px, self._least_noise_px)
        placed: dict[bytes, Reals] = {}

        def errors(z_scores: Reals) -> Reals:
            self.params[free] = prior_mean[free] + prior_sigma * z_scores[: len(free)]
            divisors = list(parameters.DIVISORS)
            self.params[divisors] = np.maximum(self.params[divisors], 0.1 * prior_mean[divisors])
            key = self.params[: parameters.EYES_X].tobytes()  # Most numbers leave the heads' poses alone.
            if key not in placed:
                self.slips_mm[:] = 0
                placed[key] = self.heads(dataset)
            self.slips_mm[:-1] = _SESSION_SLIP_MM * z_scores[len(free) :].reshape(-1, 3)
            eyes = self.eyes(dataset, self._slipped(placed[key], dataset), registered=registered)
            misses = (eyes[..., GAZE_XY] - dataset.targets[:, None]) / noise_px[:, None]
            return np.concatenate([misses, eyes[..., SHIFT_XY] / _SHIFT_MM], axis=-1)

        def plain(z_scores: Reals) -> Reals:
            return np.append(errors(z_scores), z_scores)

        def robust(values: Reals) -> Reals:
            misses, priors = np.split(values.copy(), [-len(start)])
            priors[heavy_tailed] = _soften(priors[heavy_tailed])
            return np.append(weights * _soften(misses), priors)

        def residuals(z_scores: Reals) -> Reals:
            return robust(plain(z_scores))

        def jacobian(z_scores: Reals) -> Reals:
            """By the chain rule: a wide step through the loss's bend would push the fit along its valleys."""
            values = plain(z_scores)
            slopes = (robust(values + 1e-5) - robust(values)) / 1e-5
            return np.asarray(slopes[:, None] * jacobian_of(plain, z_scores))

        start = np.concatenate(
            [(self.params - prior_mean)[free] / prior_sigma, self.slips_mm[:-1].ravel() / _SESSION_SLIP_MM]
        )
        best = least_squares(residuals, start, jacobian, ftol=1e-3, max_nfev=14).x
        misses = np.linalg.norm(errors(best)[..., :2], axis=-1)
        for side in np.flatnonzero(dataset.usable.any(axis=0)):
            sigma = np.median(misses[dataset.usable[:, side], side]) / _RAYLEIGH_MEDIAN
            self.noise_px[side] = noise_px[side] * max(sigma, 0.05)

    def _slipped(self, heads: Reals, dataset: Dataset) -> Reals:
        if len(self.slips_mm) == 1:
            return heads
        moved = heads.copy()
        axes = heads[:, : head_pose.ORIGIN_X].reshape(-1, 3, 3)
        slips_mm = self.slips_mm[dataset.session_indices]
        moved[:, head_pose.ORIGIN_X : head_pose.ORIGIN_Z + 1] += np.einsum("nij,nj->ni", axes, slips_mm)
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
        params[[parameters.CAMERA_X, parameters.CAMERA_Y]] = screen.width_px / 2, -0.05 * screen.height_px
        params[parameters.TILT] = 0.2
        self.prior_sigma |= {
            parameters.PX_PER_MM: params[parameters.PX_PER_MM] * (0.02 if screen.width_mm else 1.0),
            parameters.PX_TALL: 0.03,
            # Most cameras sit at the top of the screen, in its middle. These priors have heavy tails.
            parameters.CAMERA_X: 0.03 * screen.width_px,
            parameters.CAMERA_Y: 0.06 * screen.height_px,
        }


def _soften(z_scores: Reals) -> Reals:
    """A residual whose square grows only linearly beyond two standard deviations."""
    return np.asarray(z_scores / (1 + z_scores**2 / 4) ** 0.25)


def jacobian_of(function: Callable[[Reals], Reals], at: Reals) -> Reals:
    """Forward differences, with wide steps because the pose's own iteration leaves a little noise."""
    here = function(at)
    return np.column_stack([function(at + nudge) - here for nudge in 0.02 * np.eye(len(at))]) / 0.02
