"""The inputs of `strip` and `face`: the eye model's gaze, and what the eyes' look adds to it."""

from dataclasses import dataclass

import numpy as np

from gazelet.screen import Screen
from gazelet.training.arrays import Reals
from gazelet.training.dataset import Lessons
from gazelet.training.eye_fit import Fit
from gazelet.training.landmark_regressors import IRIS_SIZE, LOOKS_SIZE, Findings, as_inputs
from gazelet.training.network_fit import Inputs
from gazelet.training.quantize import Layer
from gazelet.training.ridge import Ridge
from gazelet_firmware.formats import parameters as p
from gazelet_firmware.tracking.gaze.eye_model import GAZE, LOOKS, TURN
from gazelet_firmware.tracking.gaze.network_inputs import CORRECTION, MODEL_GAZE, SPREADS, gather_inputs

_LOOK_STRENGTHS = (0.0003, 0.001, 0.004, 0.02, 0.1, 0.3, 1.0, 5.0, 1e7)
_IRIS_SCALE = 0.25  # The iris's patch is sharper than the lids', and noisier.
_MODEL_SCALE = 120.0  # Beside a patch's pixels, the eye model's own gaze and turn are hardly held back.
_COMPONENTS, _MOST_ROWS = 150, 1500  # An eye's patches vary in far fewer ways than they have pixels.
_LINE_STRENGTHS = (0.03, 0.3, 1e3)


@dataclass(frozen=True)
class _Looks:
    """Corrections of the gaze, in pixels."""

    patches: list[Layer]  # by eye
    turn_weights: Reals
    held_out: Reals


def _components(patches: Reals) -> Reals:
    """From a patch's pixels to its leading principal components."""
    scales = np.where(np.arange(LOOKS_SIZE) < IRIS_SIZE, _IRIS_SCALE, 1.0)
    centred = (patches - patches.mean(axis=0)) * scales
    return np.asarray(scales[:, None] * np.linalg.eigh(centred.T @ centred)[1][:, -_COMPONENTS:])


def _learn_looks(fit: Fit, eyes: Reals, left_share: float, width_px: int) -> _Looks:
    """One regression for both eyes and one for each alone."""
    lessons, patches = fit.lessons, fit.findings.patches
    bases = [_components(as_inputs(patches[lessons.spread(_MOST_ROWS), side])) for side in (0, 1)]
    reduced = np.stack([as_inputs(patches[:, side]) @ bases[side] for side in (0, 1)], axis=1)
    scales = _MODEL_SCALE / np.repeat([width_px, 1], 2)
    features = np.concatenate([reduced, scales * eyes[..., GAZE : TURN + 2]], axis=-1)
    misses = lessons.targets[:, None] - eyes[..., GAZE : GAZE + 2]
    weights, biases = np.zeros((2, _COMPONENTS + 4, 4)), np.zeros((2, 4))
    held_out = np.zeros((len(lessons), 2, 4))
    for mode, (sides, shares) in enumerate(
        (([0, 1], [left_share, 1 - left_share]), ([0], [1.0]), ([1], [1.0]))
    ):
        rows, outputs = lessons.usable[:, sides].all(axis=1), slice(2, 4) if mode else slice(0, 2)
        if not rows.any():
            continue
        miss = np.einsum("s,nsk->nk", shares, misses[rows][:, sides])
        ridge = Ridge(features[rows][:, sides].reshape(rows.sum(), -1), miss, lessons.folds[rows])
        layer, held_out[rows, sides[0], outputs] = ridge.blend(_LOOK_STRENGTHS)
        weights[sides, :, outputs] = layer.weights.reshape(len(sides), -1, 2)
        biases[sides[0], outputs] = layer.biases
    layers = [Layer(bases[side] @ weights[side, :_COMPONENTS], biases[side]) for side in (0, 1)]
    return _Looks(layers, (scales * weights[:, _COMPONENTS:].transpose(0, 2, 1)).ravel(), held_out)


def _note_habits(lessons: Lessons, findings: Findings, eyes: Reals, person: Reals) -> None:
    for side in np.flatnonzero(lessons.usable.any(axis=0)):
        rows, habits = lessons.usable[:, side], person[p.EYE_HABITS + side * p.HABITS_SIZE :]
        habits[[p.IRIS_LIKENESS, p.SOCKET_LIKENESS]] = np.median(findings.likenesses[rows, side], axis=0)
        ridge = Ridge(
            eyes[rows, side, GAZE + 1, None], lessons.lids_mm[rows, side, None], lessons.folds[rows]
        )
        line = ridge.solve(1e-3)
        habits[p.LID], habits[p.LID_SLOPE] = line.biases[0], line.weights[0, 0]


def prepare_personal(fit: Fit, screen: Screen) -> Inputs:
    lessons, model, findings = fit.lessons, fit.model, fit.findings
    person, heads = model.person.copy(), model.heads(lessons)
    eyes = model.eyes(lessons, findings.sightings, heads)
    person[p.LEFT_SHARE] = model.noise_px[1] ** 2 / (model.noise_px @ model.noise_px)
    _note_habits(lessons, findings, eyes, person)
    looks = _learn_looks(fit, eyes, person[p.LEFT_SHARE], screen.width_px)
    eyes[..., LOOKS : LOOKS + 4] = looks.held_out
    values = np.empty((len(lessons), p.INPUTS))
    gather_inputs(len(lessons), heads, eyes, person, values)
    person[p.TURN_WEIGHTS : p.INPUT_MEANS] = looks.turn_weights

    means, expected = values.mean(axis=0), np.zeros((p.INPUTS, 2))
    means[: CORRECTION + 2] = screen.width_px / 2, screen.height_px / 2, 0, 0
    expected[MODEL_GAZE : MODEL_GAZE + 2] = expected[CORRECTION : CORRECTION + 2] = np.eye(2)
    scales = 1 / np.array([max(screen.width_px, screen.height_px) / 2] * 4 + list(SPREADS))
    programs = fit.school.programs(0, looks.patches[0]) + fit.school.programs(1, looks.patches[1])
    return Inputs(
        lessons,
        fit.dropped_counts,
        values,
        means,
        scales,
        expected,
        _LINE_STRENGTHS,
        person,
        heads,
        fit.eyes,
        programs,
        fit.surface,
    )
