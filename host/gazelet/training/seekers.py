"""Teaching one person's seekers: cut patches a known way off the mark, and regress the way back.

This is one stage of the supervised descent method, applied until it settles.
"""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazelet.training.eye_model import Sightings
from gazelet.training.lessons import Indices, Lessons
from gazelet.training.quantize import Layer, Reals, quantize
from gazelet.training.ridge import Ridge
from gazelet_firmware.frame import Frame
from gazelet_firmware.gaze.geometry import IRIS, LIKENESSES, SHIFT, SOCKET
from gazelet_firmware.gaze.seekers import LOOK_UNIT_PX, EyeSeekers, FaceLook, Softener
from gazelet_firmware.kernels.network import normalise
from gazelet_firmware.model import COARSE_PATCH, FACE_PATCH, IRIS_PATCH, LOOKS, SOCKET_PATCH
from gazelet_firmware.network import PATCH_BITS, ZERO16
from gazelet_firmware.observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_STEP_MM
from gazelet_firmware.patch import Patch

_PATCHES = 2400
_STEADY_VARIANCE = 0.08
SOCKET_SIZE, FACE_SIZE = SOCKET_PATCH[0] * SOCKET_PATCH[1], FACE_PATCH[0] * FACE_PATCH[1]


@dataclass(frozen=True)
class _Kind:
    patch: tuple[int, int, float]
    mark: int  # the field of an eye record that it seeks
    spread_mm: float
    strength: float


_KINDS = (
    _Kind(COARSE_PATCH, SOCKET, 2.2, 0.05),
    _Kind(SOCKET_PATCH, SOCKET, 0.5, 0.05),
    _Kind(IRIS_PATCH, IRIS, 0.3, 0.08),
)


@dataclass(frozen=True)
class Findings:
    """What seekers made of frames that they were not taught on: rows, by eye."""

    sightings: Sightings
    likenesses: Reals  # of iris and socket
    patches: Reals  # of the sockets


def _as_inputs(values: NDArray[np.uint16]) -> Reals:
    return (values.astype(np.float64) - ZERO16) / (1 << PATCH_BITS)


def face_program(looks: Layer) -> "array[int]":
    """`looks` are in screen pixels."""
    weights, biases = np.pad(looks.weights, ((0, 0), (LOOKS, 0))), np.pad(looks.biases, (LOOKS, 0))
    return quantize([Layer(weights / LOOK_UNIT_PX, biases / LOOK_UNIT_PX)], patch_inputs=True)


def face_patches(lessons: Lessons, eyes: Reals) -> Reals:
    """As the firmware cuts them, for its eye records."""
    look = FaceLook(face_program(Layer(np.zeros((FACE_SIZE, 6)), np.zeros(6))))
    values = np.empty((len(lessons), FACE_SIZE), np.uint16)
    for seen, records, out in zip(lessons.observations, eyes, values, strict=True):
        look.add_looks(seen.pictures[2], array("d", records.tobytes()))
        normalise(look.patch, FACE_SIZE, out)
    return _as_inputs(values)


class _Course:
    """One seeker's examples."""

    def __init__(
        self,
        kind: _Kind,
        lessons: Lessons,
        side: int,
        eyes: Reals,
        stiffness: float,
        rng: np.random.Generator,
    ) -> None:
        columns, rows, step = kind.patch
        chosen: Indices = np.resize(rng.permutation(np.flatnonzero(lessons.usable[:, side])), _PATCHES)
        offsets_mm = kind.spread_mm * rng.standard_normal((_PATCHES, 2))
        places = (eyes[chosen, side, kind.mark : kind.mark + 2] + offsets_mm) / PICTURE_STEP_MM
        patch, values = Patch(columns, rows), np.empty((_PATCHES, columns * rows), np.uint16)
        softener = Softener()
        for seen, (x, y), out in zip(lessons.observations[chosen], places.tolist(), values, strict=True):
            pixels = softener.soften(seen.pictures[side]) if kind.mark == SOCKET else seen.pictures[side]
            picture = Frame(pixels, PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS, 0)
            patch.cut(picture, (PICTURE_COLUMNS - 1) / 2 + x, (PICTURE_ROWS - 1) / 2 + y, step, 0.0)
            normalise(patch.pixels, len(out), out)
        inputs = _as_inputs(values)
        mean = inputs.mean(axis=0)
        # A correlation, in which pixels that change with the gaze count for less. It is about 1 on average.
        steady = mean / (inputs.var(axis=0) + _STEADY_VARIANCE)
        self._template = steady / (steady @ mean + 1e-3)
        self._ridge = Ridge(inputs, -offsets_mm / PICTURE_STEP_MM / step, lessons.folds[chosen])
        self._strength = kind.strength * stiffness
        # Ridge regression falls short; this stretches its moves back to their full length.
        moves = self._ridge.solve(self._strength)
        wanted = -offsets_mm / PICTURE_STEP_MM / step
        shortfall = np.linalg.lstsq(wanted, inputs @ moves.weights + moves.biases)[0]
        self._stretch = 1 / np.clip(np.diag(shortfall), 0.15, 1)

    def layer(self, without_fold: int | None) -> Layer:
        moves = self._ridge.solve(self._strength, without_fold)
        return Layer(
            np.column_stack([moves.weights * self._stretch, self._template]),
            np.append(moves.biases * self._stretch, 0.0),
        )


class SeekerSchool:
    """`eyes` are the firmware's eye records, with IRIS and SOCKET where the seekers should end.

    Stiff seekers are more like plain templates, and learn less of any error in those places.
    """

    def __init__(self, lessons: Lessons, eyes: Reals, stiffness: float = 1.0) -> None:
        rng = np.random.default_rng(0)
        sides = np.flatnonzero(lessons.usable.any(axis=0)).tolist()
        self._courses = {
            side: [_Course(kind, lessons, side, eyes, stiffness, rng) for kind in _KINDS] for side in sides
        }

    def programs(
        self, side: int, looks: Layer | None = None, without_fold: int | None = None
    ) -> "list[array[int]]":
        """`looks` are in screen pixels. An eye that is not used gets a copy of the other's seekers."""
        courses = self._courses.get(side) or self._courses[1 - side]
        coarse, socket, iris = (course.layer(without_fold) for course in courses)
        looks = looks or Layer(np.zeros((SOCKET_SIZE, 4)), np.zeros(4))
        weights = np.column_stack([socket.weights, looks.weights / LOOK_UNIT_PX])
        socket = Layer(weights, np.concatenate([socket.biases, looks.biases / LOOK_UNIT_PX]))
        return [quantize([layer], patch_inputs=True) for layer in (coarse, socket, iris)]

    def examine(self, lessons: Lessons, eyes: Reals, *, placed: bool, blended: bool) -> Findings:
        eyes, folds = eyes.copy(), lessons.folds
        values = np.full((len(lessons), 2, SOCKET_SIZE), ZERO16, np.uint16)
        for side in self._courses:
            for fold in np.unique(folds).tolist():
                coarse, socket, iris = self.programs(side, without_fold=fold)
                seekers = EyeSeekers(coarse, socket, iris, blended)
                for row in np.flatnonzero((folds == fold) & lessons.usable[:, side]).tolist():
                    record = array("d", eyes[row, side].tobytes())
                    seekers.measure(lessons.observations[row].pictures[side], record, 0, placed)
                    eyes[row, side] = record
                    normalise(seekers.socket_patch, SOCKET_SIZE, values[row, side])
        sockets = eyes[..., SOCKET : SOCKET + 2] + eyes[..., SHIFT : SHIFT + 2]
        return Findings(
            Sightings(eyes[..., IRIS : IRIS + 2], sockets),
            eyes[..., LIKENESSES : LIKENESSES + 2],
            _as_inputs(values),
        )
