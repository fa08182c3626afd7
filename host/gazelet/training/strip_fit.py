"""Fitting a wearer of the strip: `geometry_fit`'s eye model, with the strip's shape among its unknowns."""

from functools import partial

import numpy as np
from scipy.optimize import least_squares

from gazelet.training.arrays import Reals
from gazelet.training.dataset import Dataset
from gazelet.training.eye_fit import Fit, fit_eyes, only
from gazelet.training.geometry_fit import MOST_ROWS, EyeModel, jacobian_of
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats import head_pose, parameters
from gazelet_firmware.tracking.strip import strip_pose

_FLAT_SIGMA = {parameters.STRIP_HEIGHT: 0.03, parameters.STRIP_TAPER: 0.02}
_MARK_SIGMA = {parameters.MARK_X: 1.0, parameters.MARK_Y: 1.5, parameters.MARK_Z: 2.0}
_MARKED_ANCHOR_GAIN = 0.3  # With the mark the pose is exact, so the anchors' shift is mostly the brows'.
_LOOSE_STRIP = 0.96  # If ignoring the strip's yaw and pitch cuts the error to this, they are not the head's.


class StripModel(EyeModel):
    def __init__(self, dataset: Dataset, sample_set: SampleSet, pose_gain: float = 1.0) -> None:
        super().__init__(dataset, sample_set)
        params = self.params
        params[parameters.MARK_USED] = marked = dataset.numbers[:, strip_pose.HAS_MARK].mean() > 0.5
        self.prior_sigma |= {parameters.DISTORTION: 0.04} | (_MARK_SIGMA if marked else _FLAT_SIGMA)
        if marked:
            params[parameters.ANCHOR_GAIN] = _MARKED_ANCHOR_GAIN
        self.rest_at(self.heads(dataset))
        self.init_eye_centres(dataset)
        params[parameters.POSE_GAIN] = pose_gain
        self.orient_camera(dataset)

    def estimate_head_pose(self, numbers: Reals, heads: Reals) -> None:
        scratch = np.empty(strip_pose.SCRATCH_SIZE)
        strip_pose.estimate_head_pose(len(heads), numbers, self.params, heads, scratch)

    def fit_bands_to_mark(self, dataset: Dataset) -> None:
        """So that the bands alone give the same pose, in frames that hide the mark."""
        marked = dataset.take(dataset.numbers[:, strip_pose.HAS_MARK] > 0)
        if not (self.params[parameters.MARK_USED] and len(marked)):
            return
        marked = marked.take(marked.spread(MOST_ROWS))
        turn = [head_pose.YAW, head_pose.PITCH]
        wanted, prior_sigma = self.heads(marked)[:, turn], np.array(list(_FLAT_SIGMA.values()))

        def residuals(z_scores: Reals) -> Reals:
            self.params[list(_FLAT_SIGMA)] = prior_sigma * z_scores
            return np.append((self.heads(marked)[:, turn] - wanted) / 0.01, z_scores)

        self.params[parameters.MARK_USED] = 0
        jacobian = partial(jacobian_of, residuals)
        best = least_squares(residuals, np.zeros(2), jacobian, loss="soft_l1", max_nfev=10)
        self.params[list(_FLAT_SIGMA)] = prior_sigma * best.x
        self.params[parameters.MARK_USED] = 1


def _first_fit(dataset: Dataset, sample_set: SampleSet) -> StripModel:
    rigid, loose = (StripModel(dataset, sample_set, pose_gain) for pose_gain in (1.0, 0.0))
    for model in (rigid, loose) * 2:
        model.fit(dataset.take(dataset.settled))
    loose_is_better = loose.noise_px.min() < _LOOSE_STRIP * rigid.noise_px.min()
    return loose if loose_is_better and not rigid.params[parameters.MARK_USED] else rigid


def fit_strip(dataset: Dataset, sample_set: SampleSet, eyes: str) -> Fit:
    dataset = only(dataset, eyes)
    model = _first_fit(dataset, sample_set)
    fit = fit_eyes(dataset, model, sample_set, eyes)
    model.fit_bands_to_mark(fit.dataset)
    return fit
