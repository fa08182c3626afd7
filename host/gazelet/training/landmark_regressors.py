"""Teaching one person's seekers: cut patches a known way off the mark, and regress the way back.

This is one stage of the supervised descent method, applied until it settles.
"""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazelet.training.arrays import Indices, Reals
from gazelet.training.dataset import Lessons
from gazelet.training.geometry_fit import Sightings
from gazelet.training.quantize import Layer, quantize
from gazelet.training.ridge import Ridge
from gazelet.training.shading import unshading
from gazelet_firmware.formats.method_table import ANCHOR_PATCH, COARSE_PATCH, IRIS_PATCH, LIDS_PATCH, RESIDUAL
from gazelet_firmware.formats.observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_SIZE, PICTURE_STEP_MM
from gazelet_firmware.formats.quantized_network import PATCH_BITS, ZERO16
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.imaging.patch import Patch
from gazelet_firmware.kernels.blobs import blur
from gazelet_firmware.kernels.inference import normalise
from gazelet_firmware.tracking.gaze.eye_model import IRIS, LIKENESSES, SHIFT, SOCKET
from gazelet_firmware.tracking.gaze.landmarks import BLUR_SCRATCH_SIZE, LOOK_UNIT_PX, EyeSeekers

_PATCHES = 2400
_STEADY_VARIANCE = 0.08
IRIS_SIZE = IRIS_PATCH[0] * IRIS_PATCH[1]
LOOKS_SIZE = IRIS_SIZE + LIDS_PATCH[0] * LIDS_PATCH[1]


@dataclass(frozen=True)
class _Kind:
    patch: tuple[int, int, float]
    mark: int  # the field of an eye record that it seeks
    spread_mm: float
    strength: float
    shading: float


_KINDS = (
    _Kind(COARSE_PATCH, SOCKET, 2.2, 0.05, 1000.0),
    _Kind(ANCHOR_PATCH, SOCKET, 0.5, 0.04, 300.0),
    _Kind(IRIS_PATCH, IRIS, 0.3, 0.05, 30.0),
)


@dataclass(frozen=True)
class Findings:
    """What seekers made of frames that they were not taught on: rows, by eye."""

    sightings: Sightings
    likenesses: Reals  # of iris and socket
    patches: NDArray[np.uint16]  # that the looks come from: the iris's, then the lids'


def as_inputs(values: NDArray[np.uint16]) -> Reals:
    return (values.astype(np.float64) - ZERO16) / (1 << PATCH_BITS)


class _Course:
    """One seeker's examples."""

    def __init__(
        self, kind: _Kind, lessons: Lessons, side: int, eyes: Reals, rng: np.random.Generator
    ) -> None:
        columns, rows, step = kind.patch
        chosen: Indices = np.resize(rng.permutation(np.flatnonzero(lessons.usable[:, side])), _PATCHES // 2)
        offsets_mm = kind.spread_mm * rng.standard_normal((_PATCHES // 2, 2))
        # Opposite pairs, so that no frame's own look comes to stand for a move.
        chosen, offsets_mm = np.tile(chosen, 2), np.vstack([offsets_mm, -offsets_mm])
        places = (eyes[chosen, side, kind.mark : kind.mark + 2] + offsets_mm) / PICTURE_STEP_MM
        patch, values = Patch(columns, rows), np.empty((_PATCHES, columns * rows), np.uint16)
        soft, across = bytearray(PICTURE_SIZE), np.empty(BLUR_SCRATCH_SIZE, np.uint16)
        for seen, (x, y), out in zip(lessons.observations[chosen], places.tolist(), values, strict=True):
            pixels = seen.pictures[side]
            if kind.mark == SOCKET:
                blur(pixels, PICTURE_COLUMNS, PICTURE_ROWS, across, soft)
                pixels = soft
            picture = Frame(pixels, PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS, 0)
            patch.cut(picture, (PICTURE_COLUMNS - 1) / 2 + x, (PICTURE_ROWS - 1) / 2 + y, step, 0.0)
            normalise(patch.pixels, len(out), out)
        inputs = as_inputs(values)
        mean = inputs.mean(axis=0)
        # A correlation, in which pixels that change with the gaze count for less. It is about 1 on average.
        steady = mean / (inputs.var(axis=0) + _STEADY_VARIANCE)
        self._template = steady / (steady @ mean + 1e-3)
        self._filter = unshading(kind.patch, kind.shading)
        inputs, wanted = inputs @ self._filter, -offsets_mm / PICTURE_STEP_MM / step
        self._ridge = Ridge(inputs, wanted, lessons.folds[chosen])
        self._strength = kind.strength
        # Ridge regression falls short; this stretches its moves back to their full length.
        moves = self._ridge.solve(self._strength)
        shortfall = np.linalg.lstsq(wanted, inputs @ moves.weights + moves.biases)[0]
        self._stretch = 1 / np.clip(np.diag(shortfall), 0.15, 1)

    def layer(self, without_fold: int | None) -> Layer:
        moves = self._ridge.solve(self._strength, without_fold)
        return Layer(
            np.column_stack([self._filter @ moves.weights * self._stretch, self._template]),
            np.append(moves.biases * self._stretch, 0.0),
        )


class SeekerSchool:
    """`eyes` are the firmware's eye records, with IRIS and SOCKET where the seekers should end."""

    def __init__(self, lessons: Lessons, eyes: Reals) -> None:
        rng = np.random.default_rng(0)
        sides = np.flatnonzero(lessons.usable.any(axis=0)).tolist()
        self._courses = {side: [_Course(kind, lessons, side, eyes, rng) for kind in _KINDS] for side in sides}

    def programs(
        self, side: int, looks: Layer | None = None, without_fold: int | None = None
    ) -> "list[array[int]]":
        """`looks` are in screen pixels. An eye that is not used gets a copy of the other's seekers."""
        courses = self._courses.get(side) or self._courses[1 - side]
        coarse, socket, iris = (course.layer(without_fold) for course in courses)
        looks = looks or Layer(np.zeros((LOOKS_SIZE, 4)), np.zeros(4))
        by_iris, by_lids = np.split(looks.weights / LOOK_UNIT_PX, [IRIS_SIZE])
        iris = Layer(np.hstack([iris.weights, by_iris]), np.append(iris.biases, looks.biases / LOOK_UNIT_PX))
        lids = Layer(np.pad(by_lids, ((0, 0), (RESIDUAL, 0))), np.zeros(RESIDUAL + 4))
        return [quantize([layer], patch_inputs=True) for layer in (coarse, socket, iris, lids)]

    def examine(self, lessons: Lessons, eyes: Reals) -> Findings:
        eyes, folds, seekers = eyes.copy(), lessons.folds, EyeSeekers()
        iris, lids = seekers.look_patches
        values = np.full((len(lessons), 2, LOOKS_SIZE), ZERO16, np.uint16)
        for side in self._courses:
            for fold in np.unique(folds).tolist():
                programs = self.programs(side, without_fold=fold)
                for row in np.flatnonzero((folds == fold) & lessons.usable[:, side]).tolist():
                    record = array("d", eyes[row, side].tobytes())
                    seekers.measure(programs, lessons.observations[row].pictures[side], record, 0)
                    eyes[row, side] = record
                    normalise(iris, IRIS_SIZE, values[row, side])
                    normalise(lids, LOOKS_SIZE - IRIS_SIZE, values[row, side, IRIS_SIZE:])
        sockets = eyes[..., SOCKET : SOCKET + 2] + eyes[..., SHIFT : SHIFT + 2]
        return Findings(
            Sightings(eyes[..., IRIS : IRIS + 2], sockets), eyes[..., LIKENESSES : LIKENESSES + 2], values
        )
