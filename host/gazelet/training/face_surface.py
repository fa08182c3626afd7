"""A face's surface by photometric bundle adjustment (Delaunoy and Pollefeys 2014).

Gauss-Newton minimises a Cauchy loss over all crops, in each crop's pose and each point's intensity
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
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.tracking.face.alignment import DAMPING, BandAligner
from gazelet_firmware.tracking.face.bandpass import COARSE, FINE, MIDDLE, Bands
from gazelet_firmware.tracking.face.face_modes import MODES
from gazelet_firmware.tracking.face.surface_sampling import (
    IN_VIEW,
    INTENSITY,
    SAMPLE_INTENSITY,
    SAMPLE_SIZE,
    WEIGHT,
    move_head,
    note_angles,
    sample_surface,
    start_head,
    view_of,
)

MOST_CROPS = 56
_PITCHES_MM, _SPECTACLED_PITCHES_MM = (2.5, 4.0, 6.0), (2.0, 3.2, 4.6)  # between points, by band
_TOP_MM, _BOTTOM_MM, _SIDE_MM = -30.0, 56.0, 50.0  # from above the brows to the upper lip
_EYE_MM = (15.0, 9.5)  # What moves with the gaze is left out: an ellipse with these half axes.
# Spectacles slip, so their rims are left out too: from above the eyes to the cheeks, or to the nose pads.
_RIMS_TOP_MM, _RIMS_BOTTOM_MM, _BRIDGE_MM, _PADS_MM = -19.0, 28.0, 8.0, 14.0
# That leaves little but the nose, so the fine band gets the eyes' corners: between these two ellipses.
_LENS_MM, _EYE_IN_LENS_MM = (19.0, 10.0), (12.0, 9.0)
_LENS_TOP_MM = -5.0  # A top rim that slips comes down this far.
_RIMS = 0.6  # Bare cheeks have less than this share of the whole face's fine detail.
_ROUNDS = ((MIDDLE, FINE),) * 2 + ((FINE,), (FINE,), (COARSE, MIDDLE, FINE)) * 2 + ((FINE,),) * 2
# For one picture's worth of evidence. A firmer prior flattens the face, which exaggerates every turn.
_BENDING, _SMOOTHNESS, _HOLD, _DEPTH_DAMPING = 0.005, 0.001, 1e-5, 5e-5
_STEP_GAIN = 1.3
_OUTLIER = 9.0  # the Cauchy scale: a residual of this many variances has half weight
# An intensity's variance is at least these shares of the mean variance and of the mean square intensity.
_LEAST_VARIANCE, _LEAST_OF_INTENSITY = 0.15, 0.0007


def _usual_depths(u: Reals, v: Reals) -> Reals:
    """Behind the eyeballs' centres, in mm: a curved face with eye sockets, a nose, its bridge and a lip."""
    bumps = ((4, 28, 0, 14, 9), (-21, 0, 35, 10, 11), (-7, 0, 14, 7, 13), (-6, 0, 58, 22, 14))
    depths = u**2 / 200 + 14 * (u / 60) ** 4 - 21
    for deep, x, y, wide, tall in bumps:
        depths += deep * np.exp(-(((abs(u) - x) / wide) ** 2 + ((v - y) / tall) ** 2) / 2)
    return depths


def _near_eyes(u: Reals, v: Reals, half_axes_mm: tuple[float, float]) -> np.ndarray:
    return np.hypot((abs(u) - 31.5) / half_axes_mm[0], (v + 1) / half_axes_mm[1]) <= 1


def _lattice(band: int, pitch_mm: float, spectacled: bool) -> tuple[Reals, Reals, np.ndarray]:
    """Places across and down, and which of them are on the face."""
    v, u = np.mgrid[_TOP_MM : _BOTTOM_MM + 0.1 : pitch_mm, -_SIDE_MM : _SIDE_MM + 0.1 : pitch_mm]
    u = u - u.mean()
    on_face = abs(u) <= np.interp(v, [_TOP_MM, -15, 15, 50], [40, _SIDE_MM, _SIDE_MM, 34])
    if spectacled:
        on_face &= (v <= _RIMS_TOP_MM) | (v >= np.where(abs(u) > _BRIDGE_MM, _RIMS_BOTTOM_MM, _PADS_MM))
    on_face &= ~_near_eyes(u, v, _EYE_MM)
    if spectacled and band == FINE:
        on_face |= _near_eyes(u, v, _LENS_MM) & ~_near_eyes(u, v, _EYE_IN_LENS_MM) & (v > _LENS_TOP_MM)
    return u, v, on_face


def _prior(shape: tuple[int, ...]) -> "sparse.csc_array[np.float64]":
    """The cost of a relief, for its curvature, its slope and its size."""
    cells = np.arange(np.prod(shape)).reshape(shape)
    each = sparse.csc_array(sparse.eye_array(cells.size))
    down, along = each[cells[1:].ravel()], each[cells[:, 1:].ravel()]
    down, along = down - each[cells[:-1].ravel()], along - each[cells[:, :-1].ravel()]
    laplacian = down.T @ down + along.T @ along
    return sparse.csc_array(_BENDING * (laplacian @ laplacian) + _SMOOTHNESS * laplacian + _HOLD * each)


class _Bundle:
    def __init__(self, observations: Sequence[Observation], roughs: Reals, *, spectacled: bool) -> None:
        self.poses = np.empty_like(roughs)
        bands, self._bands, self._views = Bands(), [], []
        for seen, rough, pose in zip(observations, roughs, self.poses, strict=True):
            bands.split(seen.crops[2])
            self._bands.append(bands.intensity[:])
            self._views.append(view_of(seen.numbers, array("d", rough)))
            start_head(rough, 0.0, 0.0, pose)
        self._pitches_mm = _SPECTACLED_PITCHES_MM if spectacled else _PITCHES_MM
        lattices = [_lattice(band, pitch, spectacled) for band, pitch in enumerate(self._pitches_mm)]
        self._points = [np.zeros((on_face.sum(), POINT_SIZE)) for _, _, on_face in lattices]
        for points, (u, v, on_face) in zip(self._points, lattices, strict=True):
            points[:, :2] = np.column_stack([u[on_face], v[on_face]])
        self._on_face = lattices[FINE][2]
        self._relief = np.zeros(self._on_face.shape)  # depths less the usual face's
        self._prior = _prior(self._relief.shape)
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
        places = np.array(points.T, np.float32, order="C")
        rows = np.empty((len(self.poses), SAMPLE_SIZE, len(points)), np.float32)
        for intensity, view, pose, out in zip(self._bands, self._views, self.poses, rows, strict=True):
            sample_surface(intensity, band, view, pose, places, len(points), out)
        seen, in_view = rows[:, SAMPLE_INTENSITY], rows[:, IN_VIEW]
        counts = np.maximum(in_view.sum(axis=0), 1)
        means = seen.sum(axis=0) / counts
        variances = (in_view * (seen - means) ** 2).sum(axis=0) / counts
        least = _LEAST_VARIANCE * variances.mean() + _LEAST_OF_INTENSITY * np.mean(means**2) + 0.01
        points[:, INTENSITY], points[:, WEIGHT] = means, in_view.mean(axis=0) / (variances + least)
        return np.array(rows.transpose(0, 2, 1), float, order="C")

    def move_heads(self, band: int, steps: int) -> None:
        self.paint(band)
        aligner = BandAligner(band, self._points[band], rigid=True)
        for intensity, view, pose in zip(self._bands, self._views, self.poses, strict=True):
            aligner.descend(intensity, view, pose, np.zeros(MODES, np.float32), steps)

    def adjust(self) -> None:
        """One Gauss-Newton step. The Schur complement eliminates intensities, then depths."""
        samples, points, count = self.paint(FINE), self._points[FINE], len(self.poses)
        jacobian, residuals = samples[..., :6], samples[..., SAMPLE_INTENSITY] - points[:, INTENSITY]
        cauchy = 1 + points[:, WEIGHT] * residuals**2 / _OUTLIER
        weights = samples[..., IN_VIEW] * points[:, WEIGHT] / cauchy / count
        totals = weights.sum(axis=0) + 1e-9
        depth_axes = self.poses[:, head_pose.XZ : head_pose.ZZ + 1 : 3]
        by_depth = np.einsum("fpk,fk->fp", jacobian[..., :3], depth_axes)
        by_depth -= (weights * by_depth).sum(axis=0) / totals
        residuals -= (weights * residuals).sum(axis=0) / totals

        weighted = weights[..., None] * jacobian
        by_point = weighted.transpose(1, 0, 2).reshape(len(points), -1)
        normal = block_diag(*(weighted.transpose(0, 2, 1) @ jacobian + np.diag(DAMPING) / count))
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
            move_head(pose, *move)

    def surface(self) -> "array[float]":
        """The points that constrain the pose most."""
        parts = []
        for band, (points, count) in enumerate(zip(self._points, SURFACE_POINTS, strict=True)):
            worth = np.mean(self.paint(band)[..., :2] ** 2, axis=(0, 2)) * points[:, WEIGHT]
            parts.append(points[np.sort(np.argsort(worth)[-count:])])
        return array("f", np.concatenate(parts).ravel())

    def _set_depths(self) -> None:
        for points in self._points:
            u, v = points[:, :2].T
            cells = np.array([v - _TOP_MM, u + _SIDE_MM]) / self._pitches_mm[FINE]
            points[:, 2] = _usual_depths(u, v) + map_coordinates(self._relief, cells, order=1, mode="nearest")


def learn_surface(observations: Sequence[Observation], roughs: Reals) -> tuple["array[float]", Reals]:
    """The surface and each picture's head record. `roughs` are the heads that their irises gave."""
    bundle = _Bundle(observations, roughs, spectacled=False)
    if bundle.shows_rims():
        bundle = _Bundle(observations, roughs, spectacled=True)
    for bands in _ROUNDS:
        for band in bands:
            bundle.move_heads(band, 1 if len(bands) == 1 else 4)
        bundle.adjust()
    for pose in bundle.poses:
        note_angles(pose)
    return bundle.surface(), bundle.poses
