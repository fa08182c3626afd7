"""Fitting a wearer of the strip."""

from functools import partial

import numpy as np
from scipy.optimize import least_squares

from gazelet.training.arrays import Reals
from gazelet.training.dataset import Lessons
from gazelet.training.eye_fit import Fit, fit_eyes, only
from gazelet.training.geometry_fit import MOST_ROWS, EyeModel, slopes_of
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats import head_pose as head
from gazelet_firmware.formats import parameters as p
from gazelet_firmware.tracking.strip import strip_pose as pose

_FLAT_LEEWAY = {p.STRIP_HEIGHT: 0.03, p.STRIP_TAPER: 0.02}
_MARK_LEEWAY = {p.MARK_X: 1.0, p.MARK_Y: 1.5, p.MARK_Z: 2.0}
_LOOSE_STRIP = 0.96  # If ignoring the strip's yaw and pitch cuts the error to this, they are not the head's.


class StripModel(EyeModel):
    def __init__(self, lessons: Lessons, sample_set: SampleSet, pose_gain: float = 1.0) -> None:
        super().__init__(lessons, sample_set)
        person = self.person
        person[p.MARK_USED] = marked = lessons.numbers[:, pose.HAS_MARK].mean() > 0.5
        self.leeway |= {p.DISTORTION: 0.04} | (_MARK_LEEWAY if marked else _FLAT_LEEWAY)
        heads = self.heads(lessons)
        person[p.REST_YAW], person[p.REST_PITCH] = np.median(heads[:, [head.YAW, head.PITCH]], axis=0)
        self.seat_eyes(lessons)
        person[p.POSE_GAIN] = pose_gain
        if not pose_gain:  # Without the strip's yaw and pitch, the sockets have to be believed.
            self.leeway[p.SOCKET_GAIN] = 0.1

    def place_heads(self, numbers: Reals, heads: Reals) -> None:
        pose.place_heads(len(heads), numbers, self.person, heads, np.empty(pose.SCRATCH_SIZE))

    def fit_bands_to_mark(self, lessons: Lessons) -> None:
        """So that the bands alone give the same pose, in frames that hide the mark."""
        marked = lessons.take(lessons.numbers[:, pose.HAS_MARK] > 0)
        if not (self.person[p.MARK_USED] and len(marked)):
            return
        marked = marked.take(marked.spread(MOST_ROWS))
        turn = [head.YAW, head.PITCH]
        wanted, leeway = self.heads(marked)[:, turn], np.array(list(_FLAT_LEEWAY.values()))

        def misses(strays: Reals) -> Reals:
            self.person[list(_FLAT_LEEWAY)] = leeway * strays
            return np.append((self.heads(marked)[:, turn] - wanted) / 0.01, strays)

        self.person[p.MARK_USED] = 0
        best = least_squares(misses, np.zeros(2), partial(slopes_of, misses), loss="soft_l1", max_nfev=10)
        self.person[list(_FLAT_LEEWAY)] = leeway * best.x
        self.person[p.MARK_USED] = 1


def _first_fit(lessons: Lessons, sample_set: SampleSet) -> StripModel:
    rigid, loose = (StripModel(lessons, sample_set, pose_gain) for pose_gain in (1.0, 0.0))
    for model in (rigid, loose) * 2:
        model.fit(lessons.take(lessons.settled), None)
    is_loose = not rigid.person[p.MARK_USED] and loose.noise_px.min() < _LOOSE_STRIP * rigid.noise_px.min()
    return loose if is_loose else rigid


def fit_strip(lessons: Lessons, sample_set: SampleSet, eyes: str) -> Fit:
    lessons = only(lessons, eyes)
    model = _first_fit(lessons, sample_set)
    fit = fit_eyes(lessons, model, sample_set, eyes)
    model.fit_bands_to_mark(fit.lessons)
    return fit
