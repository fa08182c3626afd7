"""The inputs of `strip`: fit the eye model, teach the seekers, then learn from the eye's look what is left."""

from dataclasses import replace

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.eye_model import EyeModel
from gazelet.training.inputs import Inputs
from gazelet.training.lessons import Lessons, require_enough
from gazelet.training.quantize import Layer, Reals
from gazelet.training.ridge import Ridge
from gazelet.training.samples import SampleSet
from gazelet.training.screening import drop_off_target
from gazelet.training.seekers import SOCKET_SIZE, Findings, SeekerSchool
from gazelet_firmware import person as p
from gazelet_firmware.gaze.geometry import GAZE, IRIS, LOOKS, TURN
from gazelet_firmware.gaze.inputs import CORRECTION, MODEL_GAZE, SPREADS, gather_inputs

_ROUNDS = 2
_LOOK_STRENGTHS = (0.0003, 0.001, 0.004, 0.02, 0.1, 1.0, 1e7)
_GAZE_SCALE = 50.0
_TURN_SCALE = 50.0  # Beside a patch's pixels, the eye's turn is hardly held back.
_LINE_STRENGTHS = (0.03, 0.3, 1e3)
_LOOSE_STRIP = 0.96  # If ignoring the strip's yaw and pitch cuts the error to this, they are not the head's.
_WORSE_EYE = 2.5  # An eye that misses by this many times the other's error is left out.


def _only(lessons: Lessons, eyes: str) -> Lessons:
    usable = lessons.usable & [eyes != "right", eyes != "left"]
    if not usable.any():
        raise GazeletError(f"The eye on the picture's {eyes} was never found. Try --eyes auto.")
    return replace(lessons, usable=usable).take(usable.any(axis=1))


def _choose_eyes(lessons: Lessons, model: EyeModel) -> str:
    """Leave out an eye that is mostly hidden, or does not follow the targets."""
    seen = lessons.usable.mean(axis=0)
    worth = seen if seen.min() < 0.4 else 1 / model.noise_px
    return (
        "auto"
        if worth.max() < _WORSE_EYE * worth.min() and seen.min() >= 0.4
        else ("left", "right")[worth.argmax()]
    )


def _learn_looks(
    lessons: Lessons, patches: Reals, eyes: Reals, person: Reals, width_px: int
) -> tuple[list[Layer], Reals, Reals]:
    """Each eye's looks as a layer, the weights on its turn, and the held-out corrections, all in pixels."""
    scales = np.repeat([_GAZE_SCALE / width_px, _TURN_SCALE], 2)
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


def prepare_personal(lessons: Lessons, sample_set: SampleSet, eyes_used: str) -> Inputs:
    screen, count = sample_set.screen, len(lessons)
    lessons = _only(lessons, eyes_used)
    model, loose = (EyeModel(lessons, sample_set, pose_gain) for pose_gain in (1.0, 0.0))
    for each in (model, loose) * 2:
        each.fit(lessons.take(lessons.settled), None)
    if loose.noise_px.min() < _LOOSE_STRIP * model.noise_px.min():
        model = loose
    if eyes_used == "auto":
        eyes_used = _choose_eyes(lessons, model)
        lessons = _only(lessons, eyes_used)
    hidden_count = count - len(lessons)
    kept, dropped = drop_off_target(lessons, model.gaze(lessons, None), screen)
    lessons = lessons.take(kept)
    require_enough(lessons, screen)

    model.fit(lessons, None)
    sightings = None
    for turn in range(_ROUNDS):
        marks = model.eyes(lessons, sightings)
        marks[..., IRIS : IRIS + 2] = model.irises_on_target(lessons, marks)
        school = SeekerSchool(lessons, marks)
        findings = school.examine(lessons, marks)
        sightings = findings.sightings
        if turn < _ROUNDS - 1:  # Sockets taught from a rough model would hold the next fit to it.
            sightings = replace(sightings, sockets=None)
        model.fit(lessons, sightings)

    model.fit_bands_to_mark(lessons)
    person, heads = model.person.copy(), model.heads(lessons)
    eyes = model.eyes(lessons, sightings, heads)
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
    programs = school.programs(0, looks[0]) + school.programs(1, looks[1])
    dropped["eye not in use"] = hidden_count
    return Inputs(
        lessons, dropped, values, means, scales, expected, _LINE_STRENGTHS, person, heads, eyes_used, programs
    )
