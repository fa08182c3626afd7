"""The personal path: its regressors, then ridge regression of target - model gaze on the patches' PCA."""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazelet.screen import Screen
from gazelet.training.arrays import GAZE_XY, IRIS_XY, Reals
from gazelet.training.dataset import Dataset
from gazelet.training.eye_fit import Fit, only
from gazelet.training.landmark_regressors import APPEARANCE_SIZE, IRIS_SIZE, LandmarkTrainer, as_inputs
from gazelet.training.quantize import Layer
from gazelet.training.ridge import Ridge
from gazelet_firmware.formats import eye_state, parameters
from gazelet_firmware.tracking.gaze import eye_model
from gazelet_firmware.tracking.gaze.network_inputs import CORRECTION, MODEL_GAZE, gather_inputs

_APPEARANCE_ALPHAS = (0.0003, 0.001, 0.004, 0.02, 0.1, 0.3, 1.0, 5.0, 1e7)
_IRIS_SCALE = 0.5  # The iris's patch is sharper than the lids', and noisier.
_MODEL_SCALE = 10.0  # Scaled up, so that the ridge penalty shrinks less the gaze and turn weights.
_COMPONENTS, _MOST_ROWS = 150, 1500  # An eye's patches vary in far fewer ways than they have pixels.


@dataclass(frozen=True)
class _AppearanceFit:
    """Corrections of the gaze, in pixels."""

    patches: list[Layer]  # by eye
    turn_weights: Reals
    held_out: Reals


def _components(patches: Reals) -> Reals:
    """From a patch's pixels to its leading principal components."""
    scales = np.where(np.arange(APPEARANCE_SIZE) < IRIS_SIZE, _IRIS_SCALE, 1.0)
    centred = (patches - patches.mean(axis=0)) * scales
    return np.asarray(scales[:, None] * np.linalg.eigh(centred.T @ centred)[1][:, -_COMPONENTS:])


def _fit_appearance(
    dataset: Dataset, patches: NDArray[np.uint16], eyes: Reals, left_share: float, width_px: int
) -> _AppearanceFit:
    """One regression for both eyes and one for each alone."""
    bases = [_components(as_inputs(patches[dataset.spread(_MOST_ROWS), side])) for side in (0, 1)]
    reduced = np.stack([as_inputs(patches[:, side]) @ bases[side] for side in (0, 1)], axis=1)
    scales = _MODEL_SCALE / np.repeat([width_px, 1], 2)
    features = np.concatenate([reduced, scales * eyes[..., eye_state.GAZE_X : eye_state.TURN_Y + 1]], axis=-1)
    misses = dataset.targets[:, None] - eyes[..., GAZE_XY]
    weights, biases = np.zeros((2, _COMPONENTS + 4, 4)), np.zeros((2, 4))
    held_out = np.zeros((len(dataset), 2, 4))
    modes = ([0, 1], [left_share, 1 - left_share]), ([0], [1.0]), ([1], [1.0])
    for mode, (sides, shares) in enumerate(modes):
        rows, outputs = dataset.usable[:, sides].all(axis=1), slice(2, 4) if mode else slice(0, 2)
        if not rows.any():
            continue
        miss = np.einsum("s,nsk->nk", shares, misses[rows][:, sides])
        ridge = Ridge(features[rows][:, sides].reshape(rows.sum(), -1), miss, dataset.folds[rows])
        layer, held_out[rows, sides[0], outputs] = ridge.blend(_APPEARANCE_ALPHAS)
        weights[sides, :, outputs] = layer.weights.reshape(len(sides), -1, 2)
        biases[sides[0], outputs] = layer.biases
    layers = [Layer(bases[side] @ weights[side, :_COMPONENTS], biases[side]) for side in (0, 1)]
    return _AppearanceFit(layers, (scales * weights[:, _COMPONENTS:].transpose(0, 2, 1)).ravel(), held_out)


def _fit_baselines(dataset: Dataset, eyes: Reals, params: Reals) -> None:
    for side in np.flatnonzero(dataset.usable.any(axis=0)):
        rows = dataset.usable[:, side]
        baseline = params[parameters.EYE_BASELINES + side * parameters.BASELINE_SIZE :]
        baseline[[parameters.USUAL_IRIS, parameters.USUAL_ANCHOR]] = np.median(
            eyes[rows, side, eye_state.IRIS_CORRELATION : eye_state.ANCHOR_CORRELATION + 1], axis=0
        )
        ridge = Ridge(
            eyes[rows, side, eye_state.GAZE_Y, None], dataset.lids_mm[rows, side, None], dataset.folds[rows]
        )
        line = ridge.solve(1e-3)
        baseline[parameters.LID], baseline[parameters.LID_SLOPE] = line.biases[0], line.weights[0, 0]


def fit_personal_path(fit: Fit, screen: Screen) -> tuple["list[array[int]]", Reals]:
    """Both eyes' networks, and the path's gaze on targets that it was not trained on. Sets its parameters."""
    dataset, model, params = only(fit.dataset, fit.eyes), fit.model, fit.model.params
    heads = model.heads(dataset)
    eyes = model.eyes(dataset, heads)
    eyes[..., IRIS_XY] = model.on_target(dataset, eyes)
    trainer = LandmarkTrainer(dataset, eyes)
    eyes, patches = trainer.cross_validate(dataset, eyes)
    params[parameters.LEFT_SHARE] = model.noise_px[1] ** 2 / (model.noise_px @ model.noise_px)
    eye_model.blend_shifts(len(dataset), heads, params, eyes)
    eye_model.cast_gaze_rays(len(dataset), heads, params, eyes)
    _fit_baselines(dataset, eyes, params)
    appearance = _fit_appearance(dataset, patches, eyes, params[parameters.LEFT_SHARE], screen.width_px)
    eyes[..., eye_state.APPEARANCE_RESIDUAL : eye_state.APPEARANCE_RESIDUAL + 4] = appearance.held_out
    values = np.empty((len(dataset), parameters.INPUTS))
    gather_inputs(len(dataset), heads, eyes, params, values)
    params[parameters.TURN_WEIGHTS : parameters.INPUT_MEANS] = appearance.turn_weights
    networks = trainer.networks(0, appearance.patches[0]) + trainer.networks(1, appearance.patches[1])
    return networks, values[:, MODEL_GAZE:CORRECTION] + values[:, CORRECTION : CORRECTION + 2]
