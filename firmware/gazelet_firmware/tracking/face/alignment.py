"""Head pose by direct image alignment: simultaneous Lucas-Kanade (Baker, Gross and Matthews 2003).

Gauss-Newton fits the pose and the coefficients of face_modes.py to one band of the face's crop. A point's
variance grows with the mean square residual around it, so a shadow, a mask or a hand counts for little.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...formats.head_pose import XX, YX, ZX
from ...kernels.viper import Floats, Singles, compiled, ptr16
from . import cholesky
from .face_modes import EXPRESSION_MODES, MODES, SIDEWAYS_MODES, Field, expression_modes, shading_modes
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
        out[i] = samples[IN_VIEW * count + i] * math.sqrt(weight)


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
def _take_step(
    factor: Floats,
    size: int,
    gradient: Singles,
    precisions: Floats,
    step: Floats,
    pose: Floats,
    coefficients: Singles,
) -> float:
    """Returns how far the head moved across the view, in mm."""
    for row in range(size):
        step[row] = -gradient[row]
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


class BandAligner:
    """For one band's share of a surface. `points` has a row for each point. A `rigid` face has no modes."""

    def __init__(self, band: int, points: ArrayLike, *, rigid: bool = False) -> None:
        self._band, self._points = band, np.array(np.transpose(points), np.float32, order="C")
        x, y, _, intensity, _ = self._points
        self._count = count = len(x)
        modes = np.vstack([expression_modes(x, y), shading_modes(x, y) * np.sqrt(np.mean(intensity**2))])
        self._modes = modes[: 0 if rigid else MODES].astype(np.float32)
        _, cells = np.unique(np.round(x / _CELL_MM) + 1j * np.floor(y / _CELL_MM), return_inverse=True)
        self._cells = cells.astype(np.uint16), np.zeros(2 * count), int(cells.max()) + 1
        self._size = size = POSE_UNKNOWNS + len(self._modes)
        self._fitted, self._scales = self._points.copy(), np.zeros(count, np.float32)
        self._samples = np.zeros((SAMPLE_SIZE, count), np.float32)
        self._system = np.zeros((size + 1, count), np.float32)
        self._normal = np.zeros((size + 1, size + 1), np.float32)
        self._precisions = np.array(DAMPING + (1.0,) * MODES)
        self._factor, self._step = np.zeros((size, size)), np.zeros(size)

    def descend(
        self,
        bands: ptr16,
        view: Floats,
        pose: Floats,
        coefficients: Field,
        steps: int,
        *,
        shrink_from: int = 0,
    ) -> None:
        """Improve the pose and the coefficients. Before step `shrink_from`, expression is free to start."""
        band, count, size, precisions = self._band, self._count, self._size, self._precisions
        fitted, samples, system, gradient = self._fitted, self._samples, self._system, self._normal[-1]
        modes, mode_count = self._modes, len(self._modes)
        coefficients[EXPRESSION_MODES:] = 0  # Each band has its own shading.
        precisions[POSE_UNKNOWNS:] = 1
        for step in range(steps):
            afresh = step % 2 == 0  # The steps between keep the weights and the Hessian.
            _apply_modes(self._points, count, modes, mode_count, coefficients, fitted)
            sample_surface(bands, band, view, pose, fitted, count, samples)
            if afresh:
                _weigh(fitted, count, samples, *self._cells, self._scales)
            _linearise(fitted, count, samples, modes, mode_count, pose, self._scales, system)
            if afresh:
                np.dot(system, system.T, self._normal)
                if step >= shrink_from:
                    _shrink(coefficients, precisions)
                cholesky.factorise(self._normal, size, precisions, self._factor)
            else:
                np.dot(system, system[-1], gradient)
            moved_mm = _take_step(self._factor, size, gradient, precisions, self._step, pose, coefficients)
            if moved_mm < _SETTLED_MM[band]:
                break

    def correlation(self) -> float:
        """Of the crop with the surface, before the last step, with the fitted shading taken out."""
        return _correlate(self._points, self._fitted, self._count, self._samples)

    def inlier_share(self) -> float:
        """The share of their full weight that the points kept. Unlike the correlation, it ignores a hand."""
        return _kept_weight(self._points, self._count, self._scales)

    def turn_variance(self, pose: Floats, axis: int) -> float:
        """Of the turn about one of the head's axes, if the residuals were independent."""
        self._step[:] = 0
        self._step[3], self._step[4], self._step[5] = pose[XX + axis], pose[YX + axis], pose[ZX + axis]
        return cholesky.whiten(self._factor, self._size, self._step)
