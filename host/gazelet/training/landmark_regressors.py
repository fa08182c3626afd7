"""Training one stage of the supervised descent method (Xiong and De la Torre 2013).

Patches are cut at known offsets d from a landmark, and R minimises |R @ patch + d|**2 + alpha * |R|**2.
"""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazelet.training.arrays import ANCHOR_XY, IRIS_XY, Indices, Reals
from gazelet.training.dataset import Dataset
from gazelet.training.quantize import Layer, quantize
from gazelet.training.ridge import Ridge
from gazelet.training.shading import shading_filter
from gazelet_firmware.formats.method_table import ANCHOR_PATCH, COARSE_PATCH, IRIS_PATCH, LIDS_PATCH, RESIDUAL
from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_SIZE, CROP_STEP_MM
from gazelet_firmware.formats.quantized_network import PATCH_BITS, ZERO16
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.imaging.patch import Patch
from gazelet_firmware.kernels.filters import binomial_5x5
from gazelet_firmware.kernels.inference import normalise
from gazelet_firmware.tracking.gaze.landmarks import BLUR_SCRATCH_SIZE, RESIDUAL_UNIT_PX, EyeLandmarks

_PATCHES = 2400
_STEADY_VARIANCE = 0.08
IRIS_SIZE = IRIS_PATCH[0] * IRIS_PATCH[1]
APPEARANCE_SIZE = IRIS_SIZE + LIDS_PATCH[0] * LIDS_PATCH[1]


@dataclass(frozen=True)
class _Kind:
    patch: tuple[int, int, float]
    mark: slice  # of an eye record
    spread_mm: float
    alpha: float
    shading: float


_KINDS = (
    _Kind(COARSE_PATCH, ANCHOR_XY, 2.2, 0.05, 1000.0),
    _Kind(ANCHOR_PATCH, ANCHOR_XY, 0.5, 0.04, 300.0),
    _Kind(IRIS_PATCH, IRIS_XY, 0.3, 0.05, 30.0),
)


def as_inputs(values: NDArray[np.uint16]) -> Reals:
    return (values.astype(np.float64) - ZERO16) / (1 << PATCH_BITS)


class _TrainingSet:
    """One regressor's examples."""

    def __init__(
        self, kind: _Kind, dataset: Dataset, side: int, eyes: Reals, rng: np.random.Generator
    ) -> None:
        columns, rows, step = kind.patch
        chosen: Indices = np.resize(rng.permutation(np.flatnonzero(dataset.usable[:, side])), _PATCHES // 2)
        offsets_mm = kind.spread_mm * rng.standard_normal((_PATCHES // 2, 2))
        # Offsets come in opposite pairs, so that no frame's own appearance predicts one.
        chosen, offsets_mm = np.tile(chosen, 2), np.vstack([offsets_mm, -offsets_mm])
        places = (eyes[chosen, side, kind.mark] + offsets_mm) / CROP_STEP_MM
        patch, values = Patch(columns, rows), np.empty((_PATCHES, columns * rows), np.uint16)
        soft, across = bytearray(CROP_SIZE), np.empty(BLUR_SCRATCH_SIZE, np.uint16)
        for seen, (x, y), out in zip(dataset.observations[chosen], places.tolist(), values, strict=True):
            pixels = seen.crops[side]
            if kind.mark == ANCHOR_XY:
                binomial_5x5(pixels, CROP_COLUMNS, CROP_ROWS, across, soft)
                pixels = soft
            crop = Frame(pixels, CROP_COLUMNS, CROP_ROWS, CROP_COLUMNS, 0)
            patch.cut(crop, (CROP_COLUMNS - 1) / 2 + x, (CROP_ROWS - 1) / 2 + y, step, 0.0)
            normalise(patch.pixels, len(out), out)
        inputs = as_inputs(values)
        mean = inputs.mean(axis=0)
        # A correlation, in which pixels that change with the gaze count for less. It is about 1 on average.
        steady = mean / (inputs.var(axis=0) + _STEADY_VARIANCE)
        self._template = steady / (steady @ mean + 1e-3)
        self._filter = shading_filter(kind.patch, kind.shading)
        inputs, wanted = inputs @ self._filter, -offsets_mm / CROP_STEP_MM / step
        self._ridge = Ridge(inputs, wanted, dataset.folds[chosen])
        self._alpha = kind.alpha
        # Ridge regression shrinks the moves; this scales them back to their full length.
        moves = self._ridge.solve(self._alpha)
        shortfall = np.linalg.lstsq(wanted, inputs @ moves.weights + moves.biases)[0]
        self._stretch = 1 / np.clip(np.diag(shortfall), 0.15, 1)

    def layer(self, without_fold: int | None) -> Layer:
        moves = self._ridge.solve(self._alpha, without_fold)
        return Layer(
            np.column_stack([self._filter @ moves.weights * self._stretch, self._template]),
            np.append(moves.biases * self._stretch, 0.0),
        )


class LandmarkTrainer:
    """`eyes` are the firmware's eye records, with IRIS and ANCHOR where the regressors should end."""

    def __init__(self, dataset: Dataset, eyes: Reals) -> None:
        rng = np.random.default_rng(0)
        sides = np.flatnonzero(dataset.usable.any(axis=0)).tolist()
        self._training_sets = {
            side: [_TrainingSet(kind, dataset, side, eyes, rng) for kind in _KINDS] for side in sides
        }

    def networks(
        self, side: int, appearance: Layer | None = None, without_fold: int | None = None
    ) -> "list[array[int]]":
        """`appearance` gives screen pixels. An unused eye gets a copy of the other's regressors."""
        training_sets = self._training_sets.get(side) or self._training_sets[1 - side]
        coarse, anchor, iris = (each.layer(without_fold) for each in training_sets)
        appearance = appearance or Layer(np.zeros((APPEARANCE_SIZE, 4)), np.zeros(4))
        by_iris, by_lids = np.split(appearance.weights / RESIDUAL_UNIT_PX, [IRIS_SIZE])
        iris = Layer(
            np.hstack([iris.weights, by_iris]), np.append(iris.biases, appearance.biases / RESIDUAL_UNIT_PX)
        )
        lids = Layer(np.pad(by_lids, ((0, 0), (RESIDUAL, 0))), np.zeros(RESIDUAL + 4))
        return [quantize([layer], patch_inputs=True) for layer in (coarse, anchor, iris, lids)]

    def cross_validate(self, dataset: Dataset, eyes: Reals) -> tuple[Reals, NDArray[np.uint16]]:
        """Out of fold: the eye records, and the iris's and the lids' patches, by row and eye."""
        eyes, folds, regressors = eyes.copy(), dataset.folds, EyeLandmarks()
        iris, lids = regressors.appearance_patches
        values = np.full((len(dataset), 2, APPEARANCE_SIZE), ZERO16, np.uint16)
        for side in self._training_sets:
            for fold in np.unique(folds).tolist():
                networks = self.networks(side, without_fold=fold)
                for row in np.flatnonzero((folds == fold) & dataset.usable[:, side]).tolist():
                    record = array("d", eyes[row, side].tobytes())
                    regressors.measure(tuple(networks), dataset.observations[row].crops[side], record, 0)
                    eyes[row, side] = record
                    normalise(iris, IRIS_SIZE, values[row, side])
                    normalise(lids, APPEARANCE_SIZE - IRIS_SIZE, values[row, side, IRIS_SIZE:])
        return eyes, values
