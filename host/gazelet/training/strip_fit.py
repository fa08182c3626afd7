"""Fitting a wearer of the strip. Its pose places the sockets, so the targets can place the irises."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import least_squares

from gazelet.training.eye_model import MOST_ROWS, EyeModel, slopes_of
from gazelet.training.fitting import Fit, choose_eyes, only
from gazelet.training.lessons import Lessons, require_enough
from gazelet.training.quantize import Reals
from gazelet.training.samples import SampleSet
from gazelet.training.screening import drop_off_target
from gazelet.training.seekers import SeekerSchool
from gazelet_firmware import head
from gazelet_firmware import person as p
from gazelet_firmware.gaze.geometry import IRIS, SOCKET
from gazelet_firmware.strip import pose

_LEEWAY = {
    p.DISTORTION: 0.04,
    p.EYES_Z: 5.0,
    p.EYES_TWIST: 1.5,
    p.KAPPA_APART: 0.04,
    p.KAPPA_SKEW: 0.02,
}
_FLAT_LEEWAY = {p.STRIP_HEIGHT: 0.03, p.STRIP_TAPER: 0.02}
_MARK_LEEWAY = {p.MARK_X: 1.0, p.MARK_Y: 1.5, p.MARK_Z: 2.0}
_LOOSE_STRIP = 0.96  # If ignoring the strip's yaw and pitch cuts the error to this, they are not the head's.


class StripModel(EyeModel):
    shift_mm = 0.6

    def __init__(self, lessons: Lessons, sample_set: SampleSet, pose_gain: float = 1.0) -> None:
        super().__init__(lessons, sample_set)
        person = self.person
        person[p.MARK_USED] = marked = lessons.numbers[:, pose.HAS_MARK].mean() > 0.5
        self.leeway |= _LEEWAY | (_MARK_LEEWAY if marked else _FLAT_LEEWAY)
        heads = self.heads(lessons)
        person[p.REST_YAW], person[p.REST_PITCH] = np.median(heads[:, [head.YAW, head.PITCH]], axis=0)
        sockets = self.eyes(lessons, None, heads)[..., SOCKET : SOCKET + 2]
        person[[p.EYES_X, p.EYES_Y]] -= np.median(sockets[lessons.usable], axis=0)  # under the irises
        person[p.POSE_GAIN], person[p.BLENDED_LOOKS] = pose_gain, not pose_gain
        # Without the strip's yaw and pitch, the sockets have to be believed.
        self.leeway[p.SOCKET_GAIN] = 0.3 if pose_gain else 0.1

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
    if eyes == "auto":
        eyes = choose_eyes(lessons, model)
        lessons = only(lessons, eyes)
    kept, dropped = drop_off_target(lessons, model.gaze(lessons, None), sample_set.screen)
    lessons = lessons.take(kept)
    require_enough(lessons, sample_set.screen)

    model.fit(lessons, None)
    sightings = None
    for last in (False, True):
        marks = model.eyes(lessons, sightings)
        marks[..., IRIS : IRIS + 2] = model.on_target(lessons, marks, IRIS)
        school = SeekerSchool(lessons, marks)
        findings = school.examine(lessons, marks, placed=True, blended=bool(model.person[p.BLENDED_LOOKS]))
        # Sockets taught from a rough model would hold the next fit to it.
        sightings = findings.sightings if last else replace(findings.sightings, sockets=None)
        model.fit(lessons, sightings)
    model.fit_bands_to_mark(lessons)
    return Fit(lessons, dropped, eyes, model, school, findings)
