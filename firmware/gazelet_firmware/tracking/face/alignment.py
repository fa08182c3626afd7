"""Head pose by direct image alignment: simultaneous Lucas-Kanade (Baker, Gross and Matthews 2003).

Gauss-Newton fits the pose and the coefficients of face_modes.py to one band of the face's crop. A point's
variance grows with the mean square residual around it, so a shadow, a mask or a hand counts for little.
"""

import math
from array import array
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ...formats.head_pose import XX, YX, ZX
from ...kernels.buffers import floats
from ...kernels.viper import Floats, Singles, compiled, ptr16
from . import cholesky
from .face_modes import EXPRESSION_MODES, MODES, SIDEWAYS_MODES, Field, expression_modes, shading_modes
from .gram import sum_last_products, sum_products
from .surface_sampling import (
    IN_VIEW,
    INTENSITY,
    SAMPLE_INTENSITY,
    SAMPLE_SIZE,
    WEIGHT,
    X,
    Y,
    move_head,
    sample_surface,
)

POSE_UNKNOWNS = 6
# Levenberg damping, for a featureless face: the inverse squares of a long step in mm and radians.
DAMPING = (0.1, 0.1, 0.02, 500.0, 500.0, 2000.0)

_FIRST_PRECISIONS = array("d", DAMPING + (1.0,) * MODES)
_HESSIAN_STEPS, _RESUMED_HESSIAN_STEPS = 2, 4  # for which the weights and the Hessian are kept
_SETTLED_MM = (0.04, 0.15, 0.5)  # by band: a step that ends the descent
_CELL_MM, _POOLED_GAIN = 12.0, 2.0  # Residuals are pooled over squares of this size, and count this much.
# An expression mode's prior variance: at rest, then shares of its own square and of all the modes' mean.
_RESTING_VARIANCE, _OWN_SHARE, _MEAN_SHARE = 0.01, 0.3, 0.1
_ENOUGH_IN_VIEW = 0.4  # With a smaller share of its points in view, a surface's correlation is scaled down.


@compiled
def _apply_modes(
    points: Singles, count: int, modes: Singles, mode_count: int, coefficients: Singles, out: Singles
) -> None:
    for i in range(WEIGHT * count):
        out[i] = points[i]
    for mode in range(mode_count):
        changed = X if mode < SIDEWAYS_MODES else Y if mode < EXPRESSION_MODES else INTENSITY
        coefficient = coefficients[mode]
        for i in range(count):
            out[changed * count + i] += coefficient * modes[mode * count + i]


@compiled
def _weigh(
    points: Singles, count: int, samples: Singles, cells: ptr16, sums: Floats, cell_count: int, out: Singles
) -> None:
    """Each point's inverse standard deviation in this frame."""
    for i in range(2 * cell_count):
        sums[i] = 0.0
    for i in range(count):
        residual = samples[SAMPLE_INTENSITY * count + i] - points[INTENSITY * count + i]
        in_view = samples[IN_VIEW * count + i]
        sums[2 * cells[i]] += in_view * points[WEIGHT * count + i] * residual * residual
        sums[2 * cells[i] + 1] += in_view
    for i in range(cell_count):
        sums[i] = sums[2 * i] / (sums[2 * i + 1] + 1e-9)
    for i in range(count):
        weight = points[WEIGHT * count + i] / (1 + _POOLED_GAIN * sums[cells[i]])
        out[i] = samples[IN_VIEW * count + i] * math.sqrt(max(weight, 0.0))


@compiled
def _linearise(
    points: Singles,
    count: int,
    samples: Singles,
    modes: Singles,
    mode_count: int,
    pose: Floats,
    scales: Singles,
    out: Singles,
) -> None:
    """The weighted Jacobian, one row for each unknown, and then a row of weighted residuals."""
    for row in range(POSE_UNKNOWNS):
        for i in range(count):
            out[row * count + i] = scales[i] * samples[row * count + i]
    last = (POSE_UNKNOWNS + mode_count) * count
    for mode in range(mode_count):
        row = (POSE_UNKNOWNS + mode) * count
        if mode in (0, SIDEWAYS_MODES):  # The last row lends its room to the slope along a head's axis.
            axis = X if mode == 0 else Y
            x, y, z = pose[XX + axis], pose[YX + axis], pose[ZX + axis]
            for i in range(count):
                out[last + i] = x * out[i] + y * out[count + i] + z * out[2 * count + i]
        elif mode == EXPRESSION_MODES:
            for i in range(count):
                out[last + i] = -scales[i]
        for i in range(count):
            out[row + i] = out[last + i] * modes[mode * count + i]
    for i in range(count):
        out[last + i] = scales[i] * (samples[SAMPLE_INTENSITY * count + i] - points[INTENSITY * count + i])


@compiled
def _build_system(
    bands: ptr16,
    view: Floats,
    pose: Floats,
    coefficients: Singles,
    afresh: int,
    band: int,
    points: Singles,
    count: int,
    modes: Singles,
    mode_count: int,
    cells: ptr16,
    sums: Floats,
    cell_count: int,
    fitted: Singles,
    samples: Singles,
    scales: Singles,
    system: Singles,
) -> None:
    _apply_modes(points, count, modes, mode_count, coefficients, fitted)
    sample_surface(bands, band, view, pose, fitted, count, samples)
    if afresh:
        _weigh(fitted, count, samples, cells, sums, cell_count, scales)
    _linearise(fitted, count, samples, modes, mode_count, pose, scales, system)


@compiled
def _take_step(
    pose: Floats,
    coefficients: Singles,
    factor: Floats,
    size: int,
    normal: Singles,
    precisions: Floats,
    step: Floats,
) -> float:
    """Returns how far the head moved across the view, in mm."""
    for row in range(size):
        step[row] = -normal[row * (size + 1) + size]
    for row in range(POSE_UNKNOWNS, size):
        step[row] -= precisions[row] * coefficients[row - POSE_UNKNOWNS]
    cholesky.solve(factor, size, step)
    for row in range(POSE_UNKNOWNS, size):
        coefficients[row - POSE_UNKNOWNS] += step[row]
    move_head(pose, step[0], step[1], step[2], step[3], step[4], step[5])
    return abs(step[0]) + abs(step[1])


@compiled
def expression_strength(coefficients: Singles) -> float:
    """The mean square of the expression's coefficients."""
    total = 0.0
    for mode in range(EXPRESSION_MODES):
        total += coefficients[mode] ** 2
    return total / EXPRESSION_MODES


@compiled
def _shrink(coefficients: Singles, precisions: Floats) -> None:
    """A reweighted sparse prior. It holds a resting face nearly rigid, so that the modes cost it little."""
    shared = _RESTING_VARIANCE + _MEAN_SHARE * expression_strength(coefficients)
    for mode in range(EXPRESSION_MODES):
        precisions[POSE_UNKNOWNS + mode] = 1 / (shared + _OWN_SHARE * coefficients[mode] ** 2)


@compiled
def _correlate(points: Singles, fitted: Singles, count: int, samples: Singles) -> float:
    shared = seen = usual = in_view = 0.0
    for i in range(count):
        wanted = points[INTENSITY * count + i]
        shading = fitted[INTENSITY * count + i] - wanted
        intensity = samples[SAMPLE_INTENSITY * count + i] - shading
        weight = points[WEIGHT * count + i] * samples[IN_VIEW * count + i]
        shared += weight * intensity * wanted
        seen, usual = seen + weight * intensity * intensity, usual + weight * wanted * wanted
        in_view += samples[IN_VIEW * count + i]
    return shared / math.sqrt(seen * usual + 1e-9) * min(in_view / count / _ENOUGH_IN_VIEW, 1.0)


@compiled
def _kept_weight(points: Singles, count: int, scales: Singles) -> float:
    total = 0.0
    for i in range(count):
        total += scales[i] * scales[i] / (points[WEIGHT * count + i] + 1e-9)
    return total / count


@compiled
def _turn_variance(pose: Floats, axis: int, factor: Floats, size: int, turn: Floats) -> float:
    for row in range(size):
        turn[row] = 0.0
    turn[3], turn[4], turn[5] = pose[XX + axis], pose[YX + axis], pose[ZX + axis]
    return cholesky.whiten(factor, size, turn)


def _buffer(values: Field) -> Singles:
    """Kernels get at a memoryview's bytes sooner than at an array's."""
    return cast(Singles, values.data)


class BandAligner:
    """For one band's share of a surface. `points` has a row for each point. A `rigid` face has no modes."""

    def __init__(self, band: int, points: ArrayLike, *, rigid: bool = False) -> None:
        points = np.array(np.transpose(points), np.float32, order="C")
        x, y, _, intensity, _ = points
        modes = np.vstack([expression_modes(x, y), shading_modes(x, y) * np.sqrt(np.mean(intensity**2))])
        modes = modes[: 0 if rigid else MODES].astype(np.float32)
        _, cells = np.unique(np.round(x / _CELL_MM) + 1j * np.floor(y / _CELL_MM), return_inverse=True)
        self._count, self._size = count, size = len(x), POSE_UNKNOWNS + len(modes)
        self._system = np.zeros((size + 1, count), np.float32)
        self._normal = np.zeros((size + 1, size + 1), np.float32)
        self._precisions = _FIRST_PRECISIONS[:]
        self._factor, self._step = floats(size * size), floats(size)
        self._points, self._fitted = _buffer(points), _buffer(points.copy())
        self._samples = _buffer(np.zeros((SAMPLE_SIZE, count), np.float32))
        self._scales = _buffer(np.zeros(count, np.float32))
        pooling = array("H", cells), floats(2 * count), int(cells.max()) + 1
        surface = band, self._points, count, _buffer(modes), len(modes)
        self._building = (
            *surface,
            *pooling,
            self._fitted,
            self._samples,
            self._scales,
            _buffer(self._system),
        )
        self._stepping = self._factor, size, _buffer(self._normal), self._precisions, self._step
        self._settled_mm, self._age = _SETTLED_MM[band], 0

    def descend(
        self,
        bands: ptr16,
        view: Floats,
        pose: Floats,
        coefficients: Field,
        steps: int,
        *,
        shrink_from: int = 0,
        resume: bool = False,
    ) -> None:
        """Improve the pose and the coefficients. Before step `shrink_from`, expression is free to start.

        To `resume` is to go on from the last descent, in a frame that is a moment newer.
        """
        system, precisions, building, stepping = (
            self._system,
            self._precisions,
            self._building,
            self._stepping,
        )
        life = _RESUMED_HESSIAN_STEPS if resume else _HESSIAN_STEPS
        if not resume:
            coefficients[EXPRESSION_MODES:] = 0  # Each band has its own shading.
            precisions[:], self._age = _FIRST_PRECISIONS, life
        for step in range(steps):
            afresh = self._age >= life
            _build_system(bands, view, pose, coefficients, afresh, *building)
            if afresh:
                sum_products(system, self._normal)
                if step >= shrink_from:
                    _shrink(coefficients, precisions)
                cholesky.factorise(self._normal, self._size, precisions, self._factor)
            else:
                sum_last_products(system, self._normal)
            self._age = 1 if afresh else self._age + 1
            if _take_step(pose, coefficients, *stepping) < self._settled_mm:
                break

    def correlation(self) -> float:
        """Of the crop with the surface, before the last step, with the fitted shading taken out."""
        return _correlate(self._points, self._fitted, self._count, self._samples)

    def inlier_share(self) -> float:
        """The share of their full weight that the points kept. Unlike the correlation, it ignores a hand."""
        return _kept_weight(self._points, self._count, self._scales)

    def turn_variance(self, pose: Floats, axis: int) -> float:
        """Of the turn about one of the head's axes, if the residuals were independent."""
        return _turn_variance(pose, axis, self._factor, self._size, self._step)
