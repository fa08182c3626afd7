"""Fitting a bare face. The irises are plain to see, so the targets can place the eyeballs behind them.

The socket seekers learn to find those places, and with them how the lids shift as the head turns.
"""

import numpy as np

from gazelet.training.eye_model import EyeModel, Sightings
from gazelet.training.fitting import Fit, choose_eyes, only
from gazelet.training.lessons import Lessons, require_enough
from gazelet.training.quantize import Reals
from gazelet.training.samples import SampleSet
from gazelet.training.screening import drop_off_target
from gazelet.training.seekers import SeekerSchool
from gazelet_firmware import person as p
from gazelet_firmware.face.pose import place_heads
from gazelet_firmware.gaze.geometry import IRIS, SHIFT, SOCKET

_ROUNDS = 2
_SIZE_LEEWAY = 0.06  # Distance is judged from the eyes' spacing, which varies by this much between people.


class FaceModel(EyeModel):
    def __init__(self, lessons: Lessons, sample_set: SampleSet) -> None:
        super().__init__(lessons, sample_set)
        person = self.person
        person[p.EYES_Y], person[p.EYES_Z], person[p.KAPPA_APART] = 0, person[p.RADIUS], 0
        self.leeway[p.PX_PER_MM] = max(self.leeway[p.PX_PER_MM], _SIZE_LEEWAY * person[p.PX_PER_MM])
        # Put each socket where its iris is on average.
        for _ in range(2):
            left, right = self.on_target(lessons, self.eyes(lessons, None), SHIFT).mean(axis=0)
            person[[p.EYES_X, p.EYES_Y]] += (left + right) / 2
            person[[p.EYES_APART, p.EYES_SKEW]] += (right - left) / 2

    def place_heads(self, numbers: Reals, heads: Reals) -> None:
        place_heads(len(heads), numbers, self.person, heads)

    def teach(self, lessons: Lessons, irises: Reals) -> SeekerSchool:
        marks = self.eyes(lessons, Sightings(irises, None))
        marks[..., SOCKET : SOCKET + 2] = self.on_target(lessons, marks, SHIFT)
        marks[..., IRIS : IRIS + 2] = irises
        return SeekerSchool(lessons, marks)


def fit_face(lessons: Lessons, sample_set: SampleSet, eyes: str) -> Fit:
    lessons = only(lessons, eyes)
    settled = lessons.take(lessons.settled)
    model = FaceModel(settled, sample_set)
    school = model.teach(settled, np.zeros((len(settled), 2, 2)))
    sightings = school.examine(lessons, model.eyes(lessons, None), placed=False).sightings
    model.fit(settled, sightings.take(lessons.settled))
    kept, dropped = drop_off_target(lessons, model.gaze(lessons, sightings), sample_set.screen)
    eyes = choose_eyes(lessons, model) if eyes == "auto" else eyes
    kept &= (lessons.usable & [eyes != "right", eyes != "left"]).any(axis=1)
    lessons, sightings = only(lessons.take(kept), eyes), sightings.take(kept)
    require_enough(lessons, sample_set.screen)

    for _ in range(_ROUNDS):
        school = model.teach(lessons, sightings.irises)
        findings = school.examine(lessons, model.eyes(lessons, None), placed=False)
        sightings = findings.sightings
        model.fit(lessons, sightings)
    return Fit(lessons, dropped, eyes, model, school, findings)
