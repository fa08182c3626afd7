"""A face's surface by photometric bundle adjustment (Delaunoy and Pollefeys 2014).

Gauss-Newton minimises alignment.py's cost over all crops, in each crop's pose and each point's intensity
and depth, by the Schur complement. A prior pulls depths toward a mean face, for a head that kept still.
"""

from array import array
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.ndimage import map_coordinates
from scipy.sparse.linalg import splu

from gazelet.training.arrays import Reals
from gazelet_firmware.formats import head_pose
from gazelet_firmware.formats.model import POINT_SIZE, SURFACE_POINTS
from gazelet_firmware.tracking.face import alignment
from gazelet_firmware.tracking.face.bandpass import COARSE, FINE, MIDDLE, Bands

MOST_CROPS = 56
_PITCHES_MM, _SPECTACLED_PITCHES_MM = (2.5, 4.0, 6.0), (2.0, 3.2, 4.6)  # between points, by band
_TOP_MM, _BOTTOM_MM, _SIDE_MM = -30.0, 56.0, 50.0  # from above the brows to the upper lip
_EYE_MM = (15.0, 9.5)  # What moves with the gaze is left out: an ellipse with these half axes.
# Spectacles slip, so where their rims lie is left out too: from above the eyes to the cheeks, and the bridge.
_RIMS_TOP_MM, _RIMS_BOTTOM_MM, _BRIDGE_MM = -19.0, 28.0, 8.0
_RIMS = 0.6  # Bare cheeks have less than this share of the whole face's fine detail.
_ROUNDS = ((MIDDLE, FINE),) * 2 + ((FINE,), (FINE,), (COARSE, MIDDLE, FINE)) * 2 + ((FINE,),) * 2
_SMOOTHNESS, _HOLD, _DEPTH_DAMPING = 0.0125, 1.25e-4, 1.25e-4  # for one picture's worth of evidence
_STEP_GAIN = 1.3
# An intensity's variance is at least these shares of the mean variance and of the mean square intensity.
_LEAST_VARIANCE, _LEAST_OF_INTENSITY = 0.3, 0.01


def _usual_depths(u: Reals, v: Reals) -> Reals:
    """Behind the eyeballs' centres, in mm: a curved face with eye sockets, a nose, its bridge and a lip."""
    bumps = ((4, 28, 0, 14, 9), (-21, 0, 35, 10, 11), (-7, 0, 14, 7, 13), (-6, 0, 58, 22, 14))
    depths = u**2 / 200 + 14 * (u / 60) ** 4 - 21
    for deep, x, y, wide, tall in bumps:
        depths += deep * np.exp(-(((abs(u) - x) / wide) ** 2 + ((v - y) / tall) ** 2) / 2)
    return depths


def _lattice(pitch_mm: float, spectacled: bool) -> tuple[Reals, Reals, np.ndarray]:
    """Places across and down, and which of them are on the face."""
    v, u = np.mgrid[_TOP_MM : _BOTTOM_MM + 0.1 : pitch_mm, -_SIDE_MM : _SIDE_MM + 0.1 : pitch_mm]
    u = u - u.mean()
    on_face = abs(u) <= np.interp(v, [_TOP_MM, -15, 15, 50], [40, _SIDE_MM, _SIDE_MM, 34])
    if spectacled:
        on_face &= (v <= _RIMS_TOP_MM) | (v >= np.where(abs(u) > _BRIDGE_MM, _RIMS_BOTTOM_MM, _BRIDGE_MM))
    return u, v, on_face & (np.hypot((abs(u) - 31.5) / _EYE_MM[0], (v + 1) / _EYE_MM[1]) > 1)


def _prior(shape: tuple[int, ...]) -> "sparse.csc_array[np.float64]":
    """The cost of a relief, for its roughness and its size."""
    cells = np.arange(np.prod(shape)).reshape(shape)
    each = sparse.csc_array(sparse.eye_array(cells.size))
    down, along = each[cells[1:].ravel()], each[cells[:, 1:].ravel()]
    down, along = down - each[cells[:-1].ravel()], along - each[cells[:, :-1].ravel()]
    return sparse.csc_array(_SMOOTHNESS * (down.T @ down + along.T @ along) + _HOLD * each)


class _Bundle:
    def __init__(self, crops: Sequence[bytearray], roughs: Reals, *, spectacled: bool) -> None:
        self._roughs, self.poses = roughs, np.empty_like(roughs)
        bands, self._bands = Bands(), []
        for crop, rough, pose in zip(crops, roughs, self.poses, strict=True):
            bands.split(crop)
            self._bands.append(bands.intensity[:])
            alignment.start_head(rough, 0.0, 0.0, pose)
        self._pitches_mm = _SPECTACLED_PITCHES_MM if spectacled else _PITCHES_MM
        lattices = [_lattice(pitch, spectacled) for pitch in self._pitches_mm]
        self._points = [np.zeros((on_face.sum(), POINT_SIZE)) for _, _, on_face in lattices]
        for points, (u, v, on_face) in zip(self._points, lattices, strict=True):
            points[:, :2] = np.column_stack([u[on_face], v[on_face]])
        self._on_face = lattices[FINE][2]
        self._relief = np.zeros(self._on_face.shape)  # depths less the usual face's
        self._prior = _prior(self._relief.shape)
        self._scratch = np.empty(alignment.SCRATCH_SIZE + alignment.SAMPLE_SIZE * len(self._points[FINE]))
        self._set_depths()
        for band in (COARSE, COARSE, COARSE, MIDDLE):
            self.move_heads(band, 3)

    def shows_rims(self) -> bool:
        self.move_heads(FINE, 3)
        self.paint(FINE)
        u, v, _, intensity, _ = self._points[FINE].T
        cheeks = (abs(v - 21) < 9) & (abs(abs(u) - 32) < 12)
        return bool(np.mean(intensity[cheeks] ** 2) > _RIMS**2 * np.mean(intensity**2))

    def paint(self, band: int) -> Reals:
        """Give each point its intensity and weight. Returns the samples, by picture and point."""
        points = self._points[band]
        samples = np.empty((len(self.poses), len(points), alignment.SAMPLE_SIZE))
        for intensity, rough, pose, out in zip(self._bands, self._roughs, self.poses, samples, strict=True):
            alignment.sample_surface(intensity, band, rough, pose, points, 0, len(points), out)
        intensity, variances = (
            samples[..., alignment.SAMPLE_INTENSITY].mean(axis=0),
            samples[..., alignment.SAMPLE_INTENSITY].var(axis=0),
        )
        least = _LEAST_VARIANCE * variances.mean() + _LEAST_OF_INTENSITY * np.mean(intensity**2) + 0.01
        points[:, alignment.INTENSITY], points[:, alignment.WEIGHT] = intensity, 1 / (variances + least)
        return samples

    def move_heads(self, band: int, steps: int) -> None:
        self.paint(band)
        points = self._points[band]
        for intensity, rough, pose in zip(self._bands, self._roughs, self.poses, strict=True):
            alignment.descend(intensity, band, rough, pose, points, 0, len(points), steps, self._scratch)

    def adjust(self) -> None:
        """One Gauss-Newton step. The Schur complement eliminates intensities, then depths."""
        samples, points, count = self.paint(FINE), self._points[FINE], len(self.poses)
        jacobian, residuals = (
            samples[..., :6],
            samples[..., alignment.SAMPLE_INTENSITY] - points[:, alignment.INTENSITY],
        )
        weights = (
            samples[..., alignment.IN_VIEW]
            * points[:, alignment.WEIGHT]
            / (1 + points[:, alignment.WEIGHT] * residuals**2 / alignment.OUTLIER)
            / count
        )
        totals = weights.sum(axis=0) + 1e-9
        by_depth = np.einsum(
            "fpk,fk->fp", jacobian[..., :3], self.poses[:, head_pose.XZ : head_pose.ZZ + 1 : 3]
        )
        by_depth -= (weights * by_depth).sum(axis=0) / totals
        residuals -= (weights * residuals).sum(axis=0) / totals

        weighted = weights[..., None] * jacobian
        by_point = weighted.transpose(1, 0, 2).reshape(len(points), -1)
        normal = block_diag(*(weighted.transpose(0, 2, 1) @ jacobian + np.diag(alignment.DAMPING) / count))
        normal -= by_point.T @ (by_point / totals[:, None])
        on_face = self._on_face.ravel()
        firmness, ties = np.full(len(on_face), _DEPTH_DAMPING), np.zeros((len(on_face), 6 * count + 1))
        firmness[on_face] += (weights * by_depth**2).sum(axis=0)
        ties[on_face, :-1] = by_point * np.repeat(by_depth.T, 6, axis=1)
        ties[on_face, -1] = (weights * by_depth * residuals).sum(axis=0)
        ties[:, -1] += np.asarray(self._prior @ self._relief.ravel())
        depths = splu((self._prior + sparse.diags_array(firmness)).tocsc()).solve(ties)
        taken = ties[:, :-1].T @ depths
        gradients = np.einsum("fpk,fp->fk", weighted, residuals).ravel()
        moves = np.linalg.solve(normal - taken[:, :-1], taken[:, -1] - gradients)

        self._relief -= _STEP_GAIN * (depths @ np.append(moves, 1)).reshape(self._relief.shape)
        self._set_depths()
        for pose, move in zip(self.poses, _STEP_GAIN * moves.reshape(-1, 6), strict=True):
            alignment.move_head(pose, *move)

    def surface(self) -> "array[float]":
        """The points that constrain the pose most."""
        parts = []
        for band, (points, count) in enumerate(zip(self._points, SURFACE_POINTS, strict=True)):
            worth = np.mean(self.paint(band)[..., :2] ** 2, axis=(0, 2)) * points[:, alignment.WEIGHT]
            parts.append(points[np.sort(np.argsort(worth)[-count:])])
        return array("f", np.concatenate(parts).ravel())

    def _set_depths(self) -> None:
        for points in self._points:
            u, v = points[:, :2].T
            cells = np.array([v - _TOP_MM, u + _SIDE_MM]) / self._pitches_mm[FINE]
            points[:, 2] = _usual_depths(u, v) + map_coordinates(self._relief, cells, order=1, mode="nearest")


def learn_surface(crops: Sequence[bytearray], roughs: Reals) -> tuple["array[float]", Reals]:
    """The surface and each picture's head record. `roughs` are the heads that their irises gave."""
    bundle = _Bundle(crops, roughs, spectacled=False)
    if bundle.shows_rims():
        bundle = _Bundle(crops, roughs, spectacled=True)
    for bands in _ROUNDS:
        for band in bands:
            bundle.move_heads(band, 1 if len(bands) == 1 else 4)
        bundle.adjust()
    for pose in bundle.poses:
        alignment.note_angles(pose)
    return bundle.surface(), bundle.poses
