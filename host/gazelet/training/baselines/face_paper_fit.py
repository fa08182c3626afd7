"""Training the markerless method of Stiefelhagen, Yang and Waibel: eye templates, then backpropagation."""

from array import array
from collections.abc import Sequence

import numpy as np

from gazelet.screen import Screen
from gazelet.training.arrays import Flags, Reals
from gazelet.training.dataset import Dataset, build_dataset, require_enough
from gazelet.training.outliers import drop_off_target
from gazelet.training.quantize import Layer, quantize, run_floats
from gazelet.training.ridge import Ridge
from gazelet.training.samples import SampleSet, Training
from gazelet.training.summary import conclude, require_following
from gazelet_firmware.formats.method_table import EYE_TEMPLATE
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.parameters import default_parameters
from gazelet_firmware.formats.quantized_network import SIGMOID
from gazelet_firmware.tracking.baselines.face_paper.gaussian_code import decode, encode
from gazelet_firmware.tracking.baselines.face_paper.mapper import (
    LEAST_CORRELATIONS,
    ClassicFaceMapper,
    read_template,
)
from gazelet_firmware.tracking.baselines.face_paper.observer import ClassicFaceObserver
from gazelet_firmware.tracking.baselines.face_paper.patches import (
    INTENSITY_UNIT,
    as_intensities,
    best_match,
    crop,
    equalised_patches,
    template_correlation,
)
from gazelet_firmware.tracking.baselines.face_paper.view import Grey

_TEMPLATE_ROWS, _TEMPLATE_ROUNDS = 200, 4
_LEAST_CORRELATION_SHARE = 0.7  # of a poor frame's in training; below it there is no gaze
_SCREENING_ALPHA = 0.5
_SPLITS = 4
HIDDEN = 48
_STEPS, _BATCH = 3000, 64
_RATE, _DECAY = 0.01, 0.3


class PaperTrainer:
    """Templates, and the patches that they cut from the frames in which the eye was on the target.

    The templates are quantized before any patch is cut, so the device will cut the same ones.
    """

    def __init__(self, seen: Dataset, screen: Screen, *, stabilise: bool) -> None:
        require_enough(seen, screen)
        self._screen_px = screen.size_px
        self._templates = [_learn_template(seen, side, stabilise) for side in (0, 1)]
        templates = [read_template(network) for network in self._templates]
        patches = np.array([equalised_patches(each.crops, templates) for each in seen.observations])
        inputs, settled = _inputs(patches), seen.settled
        line = Ridge(inputs[settled], seen.targets[settled], seen.folds[settled]).solve(_SCREENING_ALPHA)
        kept, self.dropped_counts = drop_off_target(seen, run_floats([line], inputs), screen)
        self.dataset, self.patches = seen.take(kept), patches[kept]
        require_enough(self.dataset, screen)

    def train(self, rows: Flags | slice = slice(None)) -> list[Layer]:
        return backpropagate(_inputs(self.patches[rows]), self.dataset.targets[rows] / self._screen_px)

    def gaze(self, layers: Sequence[Layer], rows: Flags | slice = slice(None)) -> Reals:
        return np.asarray(decode(run_floats(layers, _inputs(self.patches[rows]))) * self._screen_px)

    def model(self, layers: Sequence[Layer]) -> Model:
        frame_px = self.dataset.frame_px
        networks = [quantize(layers, patch_inputs=False), *self._templates]
        params = default_parameters(*frame_px)
        seen = self.dataset.observations[self.dataset.spread(_TEMPLATE_ROWS)]
        for side, index in enumerate(LEAST_CORRELATIONS):
            template = read_template(self._templates[side])
            correlations = [template_correlation(each.crops[side], template) for each in seen]
            params[index] = _LEAST_CORRELATION_SHARE * float(np.percentile(correlations, 5))
        return Model("face-classic", "auto", self._screen_px, frame_px, params, networks)


def train_face_classic(sample_set: SampleSet) -> Training:
    screen = sample_set.screen
    seen = build_dataset(sample_set)
    trainer = PaperTrainer(seen, screen, stabilise=True)
    dataset = trainer.dataset
    misses = -dataset.targets.astype(float)
    for split in range(_SPLITS):
        held_out = dataset.folds % _SPLITS == split
        misses[held_out] += trainer.gaze(trainer.train(~held_out), held_out)
    require_following(dataset, misses, "Calibrate again with the head still, or choose --method face.")

    layers = trainer.train()
    model = trainer.model(layers)
    integers = ClassicFaceMapper(model)
    gaps = [integers.gaze(patches) for patches in trainer.patches] - trainer.gaze(layers)
    dropped = {"no eyes found": len(sample_set.samples) - len(seen)} | trainer.dropped_counts
    observer = ClassicFaceObserver()
    heads = np.array([observer.head_pose(each.numbers, model.params) for each in dataset.observations])
    return conclude(model, sample_set, dataset, heads, misses, gaps, dropped)


def _inputs(patches: Grey) -> Reals:
    return (patches.astype(np.float64) - 128) / INTENSITY_UNIT


def _learn_template(dataset: Dataset, side: int, stabilise: bool) -> "array[int]":
    """The mean eye, with each picture shifted to match the last round's mean. Blank unless `stabilise`."""
    crops = [
        as_intensities(each.crops[side]) for each in dataset.observations[dataset.spread(_TEMPLATE_ROWS)]
    ]
    template = np.zeros(EYE_TEMPLATE[::-1], np.float32)
    for _ in range(_TEMPLATE_ROUNDS if stabilise else 0):
        shifts = np.array([best_match(picture, template) for picture in crops])
        shifts -= shifts.mean()
        eyes = [crop(picture, shift, EYE_TEMPLATE) for picture, shift in zip(crops, shifts, strict=True)]
        template = np.mean([(eye - eye.mean()) / (eye.std() + 1) for eye in eyes], axis=0)
    return quantize(
        [Layer(template.reshape(-1, 1) / np.float64(template.size), np.zeros(1))], patch_inputs=True
    )


def backpropagate(inputs: Reals, shares: Reals) -> list[Layer]:
    """Fit the Gaussian code of screen positions, by Adam (Kingma and Ba 2015) on the cross-entropy."""
    random = np.random.default_rng(0)
    means = inputs.mean(axis=0)
    rows, codes = (inputs - means).astype(np.float32), encode(shares).astype(np.float32)
    shapes = ((rows.shape[1], HIDDEN), (HIDDEN,), (HIDDEN, codes.shape[1]), (codes.shape[1],))
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    weights, gradients, momentum, power = np.zeros((4, ends[-1]), np.float32)
    (first, first_biases, second, second_biases), by_part = (
        [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
        for flat in (weights, gradients)
    )
    first[:], second[:] = random.normal(0, 0.02, first.shape), random.normal(0, 0.2, second.shape)
    for step in range(1, _STEPS + 1):
        batch = random.integers(len(rows), size=_BATCH)
        seen = rows[batch]
        hidden = np.tanh((seen @ first + first_biases) / 2) / 2  # the sigmoid, less a half
        misses = np.tanh((hidden @ second + second_biases) / 2) / 2 + 0.5 - codes[batch]
        back = misses @ second.T * (0.25 - hidden * hidden)
        by_part[0][:], by_part[1][:] = seen.T @ back, back.sum(axis=0)
        by_part[2][:], by_part[3][:] = hidden.T @ misses, misses.sum(axis=0)
        momentum += 0.1 * (gradients - momentum)
        power += max(0.01, 1 / step) * (gradients * gradients - power)
        rate = _RATE * (1 - step / _STEPS)
        weights -= rate * momentum / (np.sqrt(power) + 1e-6)
        first *= 1 - rate * _DECAY
    return [
        Layer(first.astype(float), first_biases - means @ first, SIGMOID),
        Layer(second.astype(float), second_biases.astype(float)),
    ]
