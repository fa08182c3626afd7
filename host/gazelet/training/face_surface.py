"""Learning a face's surface from its own pictures, by photometric bundle adjustment.

The unknowns are each picture's pose and each point's tone and depth. Depths are drawn toward a usual
face, which is all that a still head leaves them.
"""

from array import array
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.ndimage import map_coordinates
from scipy.sparse.linalg import splu

from gazelet.training.arrays import Reals
from gazelet_firmware.formats import head_pose as head
from gazelet_firmware.formats.model import POINT_SIZE, SURFACE_POINTS
from gazelet_firmware.tracking.face import alignment
from gazelet_firmware.tracking.face.alignment import (
    DAMPING,
    IN_VIEW,
    OUTLIER,
    SAMPLE_SIZE,
    SAMPLE_TONE,
    TONE,
    WEIGHT,
)
from gazelet_firmware.tracking.face.bandpass import COARSE, FINE, MIDDLE, Bands

MOST_PICTURES = 56
_PITCHES_MM, _SPECTACLED_PITCHES_MM = (2.5, 4.0, 6.0), (2.0, 3.2, 4.6)  # between points, by band
_TOP_MM, _BOTTOM_MM, _SIDE_MM = -30.0, 56.0, 50.0  # from above the brows to the upper lip
_EYE_MM = (15.0, 9.5)  # What moves with the gaze is left out: an ellipse with these half axes.
# Spectacles slip, so where their rims lie is left out too: from above the eyes to the cheeks, and the bridge.
_RIMS_TOP_MM, _RIMS_BOTTOM_MM, _BRIDGE_MM = -19.0, 28.0, 8.0
_RIMS = 0.6  # Bare cheeks have less than this share of the whole face's fine detail.
_ROUNDS = ((MIDDLE, FINE),) * 2 + ((FINE,), (FINE,), (COARSE, MIDDLE, FINE)) * 2 + ((FINE,),) * 2
_SMOOTHNESS, _HOLD, _DEPTH_DAMPING = 0.0125, 1.25e-4, 1.25e-4  # for one picture's worth of evidence
_STRIDE = 1.3
# A tone's variance is at least these shares of the mean variance and of the mean square tone.
_LEAST_VARIANCE, _LEAST_OF_TONE = 0.3, 0.01


def _usual_depths(u: Reals, v: Reals) -> Reals:
    """Behind the eyeballs' centres, in mm: a curved face with sockets, a nose, its bridge and a lip."""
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
    def __init__(self, pictures: Sequence[bytearray], roughs: Reals, *, spectacled: bool) -> None:
        self._roughs, self.poses = roughs, np.empty_like(roughs)
        bands, self._bands = Bands(), []
        for picture, rough, pose in zip(pictures, roughs, self.poses, strict=True):
            bands.split(picture)
            self._bands.append(bands.tones[:])
            alignment.start_head(rough, 0.0, 0.0, pose)
        self._pitches_mm = _SPECTACLED_PITCHES_MM if spectacled else _PITCHES_MM
        lattices = [_lattice(pitch, spectacled) for pitch in self._pitches_mm]
        self._points = [np.zeros((on_face.sum(), POINT_SIZE)) for _, _, on_face in lattices]
        for points, (u, v, on_face) in zip(self._points, lattices, strict=True):
            points[:, :2] = np.column_stack([u[on_face], v[on_face]])
        self._on_face = lattices[FINE][2]
        self._relief = np.zeros(self._on_face.shape)  # depths less the usual face's
        self._prior = _prior(self._relief.shape)
        self._scratch = np.empty(alignment.SCRATCH_SIZE + SAMPLE_SIZE * len(self._points[FINE]))
        self._set_depths()
        for band in (COARSE, COARSE, COARSE, MIDDLE):
            self.move_heads(band, 3)

    def shows_rims(self) -> bool:
        self.move_heads(FINE, 3)
        self.paint(FINE)
        u, v, _, tones, _ = self._points[FINE].T
        cheeks = (abs(v - 21) < 9) & (abs(abs(u) - 32) < 12)
        return bool(np.mean(tones[cheeks] ** 2) > _RIMS**2 * np.mean(tones**2))

    def paint(self, band: int) -> Reals:
        """Give each point its tone and weight. Returns the samples, by picture and point."""
        points = self._points[band]
        samples = np.empty((len(self.poses), len(points), SAMPLE_SIZE))
        for tones, rough, pose, out in zip(self._bands, self._roughs, self.poses, samples, strict=True):
            alignment.sample_surface(tones, band, rough, pose, points, 0, len(points), out)
        tones, variances = samples[..., SAMPLE_TONE].mean(axis=0), samples[..., SAMPLE_TONE].var(axis=0)
        least = _LEAST_VARIANCE * variances.mean() + _LEAST_OF_TONE * np.mean(tones**2) + 0.01
        points[:, TONE], points[:, WEIGHT] = tones, 1 / (variances + least)
        return samples

    def move_heads(self, band: int, steps: int) -> None:
        self.paint(band)
        points = self._points[band]
        for tones, rough, pose in zip(self._bands, self._roughs, self.poses, strict=True):
            alignment.descend(tones, band, rough, pose, points, 0, len(points), steps, self._scratch)

    def adjust(self) -> None:
        """One Gauss-Newton step in all unknowns. Tones and then depths are eliminated, leaving the poses."""
        samples, points, count = self.paint(FINE), self._points[FINE], len(self.poses)
        slopes, misses = samples[..., :6], samples[..., SAMPLE_TONE] - points[:, TONE]
        says = (
            samples[..., IN_VIEW] * points[:, WEIGHT] / (1 + points[:, WEIGHT] * misses**2 / OUTLIER) / count
        )
        totals = says.sum(axis=0) + 1e-9
        by_depth = np.einsum("fpk,fk->fp", slopes[..., :3], self.poses[:, 2 : head.ORIGIN : 3])
        by_depth -= (says * by_depth).sum(axis=0) / totals
        misses -= (says * misses).sum(axis=0) / totals

        weighted = says[..., None] * slopes
        by_point = weighted.transpose(1, 0, 2).reshape(len(points), -1)
        normal = block_diag(*(weighted.transpose(0, 2, 1) @ slopes + np.diag(DAMPING) / count))
        normal -= by_point.T @ (by_point / totals[:, None])
        on_face = self._on_face.ravel()
        firmness, ties = np.full(len(on_face), _DEPTH_DAMPING), np.zeros((len(on_face), 6 * count + 1))
        firmness[on_face] += (says * by_depth**2).sum(axis=0)
        ties[on_face, :-1] = by_point * np.repeat(by_depth.T, 6, axis=1)
        ties[on_face, -1] = (says * by_depth * misses).sum(axis=0)
        ties[:, -1] += np.asarray(self._prior @ self._relief.ravel())
        depths = splu((self._prior + sparse.diags_array(firmness)).tocsc()).solve(ties)
        taken = ties[:, :-1].T @ depths
        pulls = np.einsum("fpk,fp->fk", weighted, misses).ravel()
        moves = np.linalg.solve(normal - taken[:, :-1], taken[:, -1] - pulls)

        self._relief -= _STRIDE * (depths @ np.append(moves, 1)).reshape(self._relief.shape)
        self._set_depths()
        for pose, move in zip(self.poses, _STRIDE * moves.reshape(-1, 6), strict=True):
            alignment.move_head(pose, *move)

    def surface(self) -> "array[float]":
        """The points that say most about the pose."""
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


def learn_surface(pictures: Sequence[bytearray], roughs: Reals) -> tuple["array[float]", Reals]:
    """The surface and each picture's head record. `roughs` are the heads that their irises gave."""
    bundle = _Bundle(pictures, roughs, spectacled=False)
    if bundle.shows_rims():
        bundle = _Bundle(pictures, roughs, spectacled=True)
    for bands in _ROUNDS:
        for band in bands:
            bundle.move_heads(band, 1 if len(bands) == 1 else 4)
        bundle.adjust()
    for pose in bundle.poses:
        alignment.note_angles(pose)
    return bundle.surface(), bundle.poses
