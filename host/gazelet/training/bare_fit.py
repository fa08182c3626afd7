"""Fitting a bare face. The irises are plain to see, so the targets can place the eyeballs behind them.

The socket seekers learn to find those places, and with them how the lids shift as the head turns.
"""

from copy import deepcopy

import numpy as np

from gazelet.training.eye_model import EyeModel, Sightings
from gazelet.training.fitting import Fit, choose_eyes, only
from gazelet.training.lessons import Lessons, require_enough
from gazelet.training.quantize import Reals
from gazelet.training.samples import SampleSet
from gazelet.training.screening import drop_off_target
from gazelet.training.seekers import Findings, SeekerSchool
from gazelet_firmware import head
from gazelet_firmware import person as p
from gazelet_firmware.face.pose import place_heads
from gazelet_firmware.gaze.geometry import SHIFT, SOCKET
from gazelet_firmware.reading import eyes_in_use

_STIFF, _EASING = 20.0, (4.0, 1.0)  # seekers' stiffnesses
_STILL_MM = 8.0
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

    def teach(self, lessons: Lessons, seen: Sightings, stiffness: float, *, by_target: bool) -> SeekerSchool:
        """Seekers for the sockets where they were last seen or, `by_target`, where the eyeballs must be."""
        marks = self.eyes(lessons, Sightings(seen.irises, None))
        if by_target or seen.sockets is None:
            marks[..., SOCKET : SOCKET + 2] = self.on_target(lessons, marks, SHIFT)
        else:
            marks[..., SOCKET : SOCKET + 2] = seen.sockets
        return SeekerSchool(lessons, marks, stiffness)

    def examine(self, lessons: Lessons, school: SeekerSchool) -> Findings:
        return school.examine(
            lessons, self.eyes(lessons, None), placed=False, blended=bool(self.person[p.BLENDED_LOOKS])
        )


def fit_face(lessons: Lessons, sample_set: SampleSet, eyes: str) -> list[Fit]:
    """A fit that follows the eyeballs' centres and, for a still head, a rival that follows the lids."""
    lessons = only(lessons, eyes)
    settled = lessons.settled
    model = FaceModel(lessons.take(settled), sample_set)
    seen = Sightings(np.zeros((len(lessons), 2, 2)), None)
    school = model.teach(lessons.take(settled), seen.take(settled), _STIFF, by_target=True)
    seen = model.examine(lessons, school).sightings
    model.fit(lessons.take(settled), seen.take(settled))
    kept, dropped = drop_off_target(lessons, model.gaze(lessons, seen), sample_set.screen)
    eyes = choose_eyes(lessons, model) if eyes == "auto" else eyes
    kept &= (lessons.usable & eyes_in_use(eyes)).any(axis=1)
    lessons, seen = only(lessons.take(kept), eyes), seen.take(kept)
    require_enough(lessons, sample_set.screen)

    def refit(start: Fit | None, stiffness: float, *, by_target: bool) -> Fit:
        refined = deepcopy(start.model if start else model)
        assert isinstance(refined, FaceModel)
        refined.person[p.BLENDED_LOOKS] = not by_target
        school = refined.teach(
            lessons, start.findings.sightings if start else seen, stiffness, by_target=by_target
        )
        findings = refined.examine(lessons, school)
        refined.fit(lessons, findings.sightings)
        return Fit(lessons, dropped, eyes, refined, school, findings, uses_face=moved)

    # A face that never turned can teach nothing of turning, and its picture would only add noise.
    moved = model.heads(lessons)[:, head.ORIGIN : head.ORIGIN + 3].std(axis=0).max() > _STILL_MM
    lids = centres = refit(None, _STIFF, by_target=False)
    for stiffness in _EASING:
        centres = refit(centres, stiffness, by_target=True)
    return [centres] if moved else [centres, refit(lids, _STIFF, by_target=False)]
