"""The general path's errors in calibration, and the inputs that it gives the 12-25-2 network."""

import numpy as np

from gazelet.screen import Screen
from gazelet.training.appearance import fit_personal_path
from gazelet.training.arrays import GAZE_XY, Reals
from gazelet.training.eye_fit import Fit
from gazelet.training.network_fit import Inputs
from gazelet_firmware.formats import eye_state, head_pose, parameters
from gazelet_firmware.formats.reading import eyes_in_use
from gazelet_firmware.tracking.gaze.expected_error import predicted_error, weigh_eyes
from gazelet_firmware.tracking.gaze.gaze_mapper import personal_share
from gazelet_firmware.tracking.gaze.network_inputs import LIDS, MODEL_GAZE, gather_general_inputs

# How far the inputs after the gaze vary in use: lids in mm; the eyes' turn; the head's place in mm; its turn.
_SPREADS = (6.0, 6.0, 0.3, 0.3, 100.0, 100.0, 100.0, 0.3, 0.3, 0.3)
_DRIFTS = np.array([0, 0, 1.0, 0.7] + [0] * 8)  # Lids tire and smile.
_LINE_ALPHAS = (0.03, 0.3, 1e3)
_LEAST_NOISE, _UNSEEN_NOISE = 0.012, 0.05  # radians
_RULED_OUT = 1.0  # the noise given to an eye that the user has chosen not to use
_UNSEEN_ERROR_MM = 0.3


def _root_mean_square(misses: Reals) -> float:
    """As a quantile, which is the same for normal errors and ignores outliers."""
    return float(np.quantile(np.hypot(*misses.T), 1 - 1 / np.e))


def _note_errors(fit: Fit, eyes: Reals, px_per_radian: float, forced: str) -> None:
    params, dataset = fit.model.params, fit.dataset
    misses = (eyes[..., GAZE_XY] - dataset.targets[:, None]) / px_per_radian
    for side, allowed in enumerate(eyes_in_use(forced)):
        rows, noise, usual_mm = dataset.usable[:, side], _UNSEEN_NOISE, _UNSEEN_ERROR_MM
        if rows.any():
            noise = max(_root_mean_square(misses[rows, side]), _LEAST_NOISE)
            usual_mm = float(np.median([predicted_error(eye, 0) for eye in eyes[rows, side]]))
        if not eyes_in_use(fit.eyes)[side]:
            noise = max(noise, _UNSEEN_NOISE)
        params[parameters.EYE_NOISE + side] = noise if allowed else _RULED_OUT
        params[parameters.USUAL_ERROR + side] = max(usual_mm, 0.01)


def prepare_inputs(fit: Fit, screen: Screen, forced: str) -> Inputs:
    """`forced` is the user's choice of eyes."""
    dataset, model, params = fit.dataset, fit.model, fit.model.params
    heads = model.heads(dataset)
    eyes = model.eyes(dataset, heads, registered=True)
    px_per_radian = params[parameters.PX_PER_MM] * float(np.median(heads[:, head_pose.ORIGIN_Z]))
    _note_errors(fit, eyes, px_per_radian, forced)
    weigh_eyes(len(dataset), params, eyes)
    unweighted = ~eyes[..., eye_state.WEIGHT].any(axis=1)
    eyes[unweighted, :, eye_state.WEIGHT] = dataset.usable[unweighted]
    values = np.empty((len(dataset), parameters.INPUTS))
    gather_general_inputs(len(dataset), heads, eyes, values)

    networks, personal = fit_personal_path(fit, screen)
    moves = personal - values[:, MODEL_GAZE:LIDS]
    params[parameters.PATH_GAP] = max(_root_mean_square(moves) / px_per_radian, 0.002)
    gaps = np.sum(moves**2, axis=1) / (params[parameters.PATH_GAP] * px_per_radian) ** 2
    personal = personal - moves * [[1 - personal_share(gap, 0.0)] for gap in gaps.tolist()]
    params[parameters.PERSONAL_NOISE] = _root_mean_square(personal - dataset.targets) / px_per_radian

    means, expected = values.mean(axis=0), np.eye(parameters.INPUTS, 2)
    means[MODEL_GAZE:LIDS] = screen.width_px / 2, screen.height_px / 2
    scales = 1 / np.array([max(screen.size_px) / 2] * 2 + list(_SPREADS))
    return Inputs(
        dataset,
        fit.dropped_counts,
        values,
        means,
        scales,
        expected,
        _LINE_ALPHAS,
        params,
        heads,
        fit.eyes,
        networks,
        fit.surface,
        fit.templates,
        _DRIFTS,
        personal,
    )
