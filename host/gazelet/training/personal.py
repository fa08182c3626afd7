"""The inputs of `strip` and `face`: the eye model's gaze, and what the eyes' look adds to it."""

import numpy as np

from gazelet.screen import Screen
from gazelet.training.fitting import Fit
from gazelet.training.inputs import Inputs
from gazelet.training.lessons import Lessons
from gazelet.training.quantize import Layer, Reals
from gazelet.training.ridge import Ridge
from gazelet.training.seekers import SOCKET_SIZE, Findings
from gazelet_firmware import person as p
from gazelet_firmware.gaze.geometry import GAZE, LOOKS, TURN
from gazelet_firmware.gaze.inputs import CORRECTION, MODEL_GAZE, SPREADS, gather_inputs

_LOOK_STRENGTHS = (0.0003, 0.001, 0.004, 0.02, 0.1, 1.0, 1e7)
_MODEL_SCALE = 50.0  # Beside a patch's pixels, the eye model's own gaze and turn are hardly held back.
_LINE_STRENGTHS = (0.03, 0.3, 1e3)


def _learn_looks(
    lessons: Lessons, patches: Reals, eyes: Reals, person: Reals, width_px: int
) -> tuple[list[Layer], Reals, Reals]:
    """Each eye's looks as a layer, the weights on its turn, and the held-out corrections, all in pixels."""
    scales = _MODEL_SCALE / np.repeat([width_px, 1], 2)
    features = np.concatenate([patches, scales * eyes[..., GAZE : TURN + 2]], axis=-1)
    misses = lessons.targets[:, None] - eyes[..., GAZE : GAZE + 2]
    weights, biases = np.zeros((2, SOCKET_SIZE + 4, 4)), np.zeros((2, 4))
    held_out = np.zeros((len(lessons), 2, 4))
    both = lessons.usable.all(axis=1)
    if both.any():
        miss = np.einsum("s,nsk->nk", [person[p.LEFT_SHARE], 1 - person[p.LEFT_SHARE]], misses[both])
        ridge = Ridge(features[both].reshape(len(miss), -1), miss, lessons.folds[both])
        layer, held_out[both, 0, :2] = ridge.choose(_LOOK_STRENGTHS)
        weights[..., :2], biases[0, :2] = layer.weights.reshape(2, -1, 2), layer.biases
    for side in np.flatnonzero(lessons.usable.any(axis=0)):
        rows = lessons.usable[:, side]
        ridge = Ridge(features[rows, side], misses[rows, side], lessons.folds[rows])
        layer, held_out[rows, side, 2:] = ridge.choose(_LOOK_STRENGTHS)
        weights[side, :, 2:], biases[side, 2:] = layer.weights, layer.biases
    layers = [Layer(weights[side, :SOCKET_SIZE], biases[side]) for side in (0, 1)]
    return layers, (scales * weights[:, SOCKET_SIZE:].transpose(0, 2, 1)).ravel(), held_out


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
    looks, turn_weights, eyes[..., LOOKS : LOOKS + 4] = _learn_looks(
        lessons, findings.patches, eyes, person, screen.width_px
    )
    values = np.empty((len(lessons), p.INPUTS))
    gather_inputs(len(lessons), heads, eyes, person, values)
    person[p.TURN_WEIGHTS : p.INPUT_MEANS] = turn_weights

    means, expected = values.mean(axis=0), np.zeros((p.INPUTS, 2))
    means[: CORRECTION + 2] = screen.width_px / 2, screen.height_px / 2, 0, 0
    expected[MODEL_GAZE : MODEL_GAZE + 2] = expected[CORRECTION : CORRECTION + 2] = np.eye(2)
    scales = 1 / np.array([max(screen.width_px, screen.height_px) / 2] * 4 + list(SPREADS))
    programs = fit.school.programs(0, looks[0]) + fit.school.programs(1, looks[1])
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
    )


def held_out_miss(inputs: Inputs) -> float:
    gaze = inputs.values[:, MODEL_GAZE : MODEL_GAZE + 2] + inputs.values[:, CORRECTION : CORRECTION + 2]
    return float(np.hypot(*(gaze - inputs.lessons.targets).T).mean())
