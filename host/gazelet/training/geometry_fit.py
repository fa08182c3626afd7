"""Fitting the firmware's eye model, by running the firmware's own geometry."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import least_squares

from gazelet.training.arrays import Flags, Indices, Reals
from gazelet.training.dataset import Lessons
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats import head_pose as head
from gazelet_firmware.formats import observation
from gazelet_firmware.formats import parameters as p
from gazelet_firmware.tracking.gaze import eye_model as geometry
from gazelet_firmware.tracking.gaze.eye_model import GAZE, IRIS, SHIFT, SOCKET

MOST_ROWS = 360
_USUAL_SCREEN_MM = 400.0
_LOOKS_A_TARGET = 3  # A target's frames are worth about this many independent ones.
_LEAST_NOISE = 0.015  # of the screen's width
_SITTING_MM = 3.0
_SHIFT_MM = 0.6  # how far a socket is expected from where the pose puts it
# How far each number may be expected to stray from its usual value.
_LEEWAY = {
    p.EYES_X: 5.0,
    p.EYES_Y: 6.0,
    p.EYES_Z: 5.0,
    p.EYES_APART: 2.5,
    p.EYES_SKEW: 2.0,
    p.EYES_TWIST: 1.5,
    p.SOCKET_GAIN: 0.3,
    p.RADIUS: 1.0,
    p.KAPPA_X: 0.04,
    p.KAPPA_Y: 0.06,
    p.KAPPA_APART: 0.04,
    p.KAPPA_SKEW: 0.02,
    p.TILT: 0.15,
    p.PAN: 0.08,
    p.ROLL: 0.03,
    p.CAMERA_Z: 25.0,
}


@dataclass(frozen=True)
class Sightings:
    """Where the seekers found each iris and socket: rows, by eye, in mm from its picture's centre."""

    irises: Reals
    sockets: Reals | None

    def take(self, rows: Flags | Indices) -> "Sightings":
        return Sightings(self.irises[rows], None if self.sockets is None else self.sockets[rows])


class EyeModel:
    """A method supplies `place_heads`, and may add to `leeway` and change `person` before the first fit."""

    def __init__(self, lessons: Lessons, sample_set: SampleSet) -> None:
        self.person = np.array(p.usual_person(*lessons.frame_px))
        self.slips_mm = np.zeros((lessons.sittings.max() + 1, 3))  # of earlier sittings, from the last
        self.noise_px = np.full(2, 0.03 * sample_set.screen.width_px)  # by eye
        self.leeway = dict(_LEEWAY)
        # Errors of measurement repeat with the pose and the gaze, so they never average away.
        self._least_noise_px = _LEAST_NOISE * sample_set.screen.width_px
        self._usual: Reals | None = None
        self._guess_camera(lessons, sample_set)
        self._guess_screen(sample_set)

    def place_heads(self, numbers: Reals, heads: Reals) -> None:
        raise NotImplementedError

    def heads(self, lessons: Lessons) -> Reals:
        heads = np.empty((len(lessons), head.SIZE))
        self.place_heads(lessons.numbers, heads)
        return self._slipped(heads, lessons, self.slips_mm)

    def eyes(self, lessons: Lessons, sightings: Sightings | None, heads: Reals | None = None) -> Reals:
        """The firmware's eye records: rows, by eye."""
        heads = self.heads(lessons) if heads is None else heads
        eyes = np.zeros((len(heads), 2, geometry.SIZE))
        eyes[..., geometry.TRUST] = lessons.usable
        geometry.place_sockets(len(heads), heads, self.person, eyes)
        if sightings:
            eyes[..., IRIS : IRIS + 2] = sightings.irises
        if sightings and sightings.sockets is not None:
            eyes[..., SHIFT : SHIFT + 2] = sightings.sockets - eyes[..., SOCKET : SOCKET + 2]
        geometry.aim_eyes(len(heads), heads, self.person, eyes)
        return eyes

    def seat_eyes(self, lessons: Lessons) -> None:
        """Put the sockets under the irises, as a start."""
        sockets = self.eyes(lessons, None)[..., SOCKET : SOCKET + 2]
        self.person[[p.EYES_X, p.EYES_Y]] -= np.median(sockets[lessons.usable], axis=0)

    def gaze(self, lessons: Lessons, sightings: Sightings | None) -> Reals:
        weights = (lessons.usable / self.noise_px**2)[..., None]
        by_eye = self.eyes(lessons, sightings)[..., GAZE : GAZE + 2]
        return np.asarray((by_eye * weights).sum(axis=1) / weights.sum(axis=1))

    def on_target(self, lessons: Lessons, eyes: Reals) -> Reals:
        """Where each iris must be if it is on the target, by Newton's method."""
        heads, eyes = self.heads(lessons), eyes.copy()

        def gaze_at(places: Reals) -> Reals:
            eyes[..., IRIS : IRIS + 2] = places
            geometry.aim_eyes(len(heads), heads, self.person, eyes)
            return eyes[..., GAZE : GAZE + 2].copy()

        places = eyes[..., IRIS : IRIS + 2].copy()
        for _ in range(5):
            here = gaze_at(places)
            slopes = np.stack([gaze_at(places + nudge) - here for nudge in 0.01 * np.eye(2)], axis=-1) / 0.01
            step = np.linalg.solve(slopes + 1e-6 * np.eye(2), (lessons.targets[:, None] - here)[..., None])
            places += np.clip(step[..., 0], -2, 2)
        return places

    def fit(self, lessons: Lessons, sightings: Sightings | None) -> None:
        """The likeliest numbers, given the targets and the usual values. Far misses count for little."""
        usual = self._usual = self.person.copy() if self._usual is None else self._usual
        rows = lessons.spread(MOST_ROWS)
        lessons = lessons.take(rows)
        sightings = sightings and sightings.take(rows)
        free, leeway = np.array(list(self.leeway)), np.array(list(self.leeway.values()))
        weights = lessons.usable[..., None] * np.sqrt(_LOOKS_A_TARGET * lessons.target_count / len(rows) / 2)
        noise_px = np.maximum(self.noise_px, self._least_noise_px)
        placed: dict[bytes, Reals] = {}

        def errors(strays: Reals) -> Reals:
            self.person[free] = usual[free] + leeway * strays[: len(free)]
            self.person[list(p.DIVISORS)] = np.maximum(
                self.person[list(p.DIVISORS)], 0.1 * usual[list(p.DIVISORS)]
            )
            key = self.person[: p.EYES_X].tobytes()  # Most numbers leave the heads' poses alone.
            if key not in placed:
                self.slips_mm[:] = 0
                placed[key] = self.heads(lessons)
            self.slips_mm[:-1] = _SITTING_MM * strays[len(free) :].reshape(-1, 3)
            eyes = self.eyes(lessons, sightings, self._slipped(placed[key], lessons, self.slips_mm))
            misses = (eyes[..., GAZE : GAZE + 2] - lessons.targets[:, None]) / noise_px[:, None]
            return np.concatenate([misses, eyes[..., SHIFT : SHIFT + 2] / _SHIFT_MM], axis=-1)

        def residuals(strays: Reals) -> Reals:
            misses = errors(strays)
            return np.concatenate([(weights * misses / (1 + misses**2 / 4) ** 0.25).ravel(), strays])

        start = np.concatenate(
            [(self.person - usual)[free] / leeway, self.slips_mm[:-1].ravel() / _SITTING_MM]
        )
        best = least_squares(residuals, start, jac=partial(slopes_of, residuals), ftol=2e-3, max_nfev=14).x
        misses = np.linalg.norm(errors(best)[..., :2], axis=-1)
        for side in np.flatnonzero(lessons.usable.any(axis=0)):
            self.noise_px[side] = noise_px[side] * max(
                np.median(misses[lessons.usable[:, side], side]) / 1.18, 0.05
            )

    @staticmethod
    def _slipped(heads: Reals, lessons: Lessons, slips_mm: Reals) -> Reals:
        if len(slips_mm) == 1:
            return heads
        moved = heads.copy()
        axes = heads[:, : head.ORIGIN].reshape(-1, 3, 3)
        moved[:, head.ORIGIN : head.ORIGIN + 3] += np.einsum("nij,nj->ni", axes, slips_mm[lessons.sittings])
        return moved

    def _guess_camera(self, lessons: Lessons, sample_set: SampleSet) -> None:
        person, numbers = self.person, lessons.numbers
        focals = numbers[:, observation.FOCAL]
        person[p.OPTICS_KNOWN] = focals.any()
        if focals.any():
            person[p.FOCAL_PX] = np.median(focals[focals > 0])
            return
        if sample_set.distance_mm:
            px = np.median(np.hypot(numbers[:, observation.STEP_X], numbers[:, observation.STEP_Y]))
            person[p.FOCAL_PX] = px * sample_set.distance_mm
        self.leeway[p.FOCAL_PX] = 0.3 * person[p.FOCAL_PX]

    def _guess_screen(self, sample_set: SampleSet) -> None:
        person, screen = self.person, sample_set.screen
        person[p.PX_PER_MM] = screen.width_px / (screen.width_mm or _USUAL_SCREEN_MM)
        if screen.height_mm and screen.width_mm:
            person[p.PX_TALL] = screen.height_px / screen.height_mm / person[p.PX_PER_MM]
        person[p.CAMERA_X], person[p.CAMERA_Y] = screen.width_px / 2, -0.05 * screen.height_px
        person[p.TILT] = 0.2
        self.leeway |= {
            p.PX_PER_MM: person[p.PX_PER_MM] * (0.02 if screen.width_mm else 1.0),
            p.PX_TALL: 0.03,
            p.CAMERA_X: 0.15 * screen.width_px,
            p.CAMERA_Y: 0.3 * screen.height_px,
        }


def slopes_of(function: Callable[[Reals], Reals], at: Reals) -> Reals:
    """Steps are wide, because the pose's own iteration leaves a little noise."""
    here = function(at)
    return np.column_stack([function(at + nudge) - here for nudge in 0.02 * np.eye(len(at))]) / 0.02
