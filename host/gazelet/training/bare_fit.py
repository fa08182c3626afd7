"""Fitting a bare face. Its surface gives the head's pose, as the strip would."""

from array import array
from dataclasses import replace

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.eye_model import EyeModel
from gazelet.training.fitting import Fit, fit_eyes, only
from gazelet.training.lessons import Lessons
from gazelet.training.quantize import Reals
from gazelet.training.samples import SampleSet
from gazelet.training.surface import MOST_PICTURES, learn_surface
from gazelet_firmware import head
from gazelet_firmware import person as p
from gazelet_firmware.face.mapper import LEAST_LIKENESS, HeadPlacer
from gazelet_firmware.face.pose import place_heads

_EYES_Z_MM, _EYES_Z_LEEWAY_MM = -4.0, 2.5  # in the usual face's frame
_SIZE_LEEWAY = 0.06  # Distance is judged from the eyes' spacing, which varies by this much between people.


class FaceModel(EyeModel):
    """Its lessons come from `pose`, which is too slow to repeat as a fit changes the focal length."""

    def __init__(self, lessons: Lessons, sample_set: SampleSet) -> None:
        super().__init__(lessons, sample_set)
        person = self.person
        person[p.EYES_Y], person[p.EYES_Z] = 0, _EYES_Z_MM
        self.leeway[p.EYES_Z] = _EYES_Z_LEEWAY_MM
        self.leeway.pop(p.FOCAL_PX, None)
        self.leeway[p.PX_PER_MM] = max(self.leeway[p.PX_PER_MM], _SIZE_LEEWAY * person[p.PX_PER_MM])

    def pose(self, lessons: Lessons) -> tuple[Lessons, "array[float]"]:
        """The lessons that the face's surface fits, with a head record after their numbers; the surface."""
        person, heads = self.person, np.empty((len(lessons), head.SIZE))
        place_heads(len(heads), lessons.numbers, person, heads)
        pictures = [seen.pictures[2] for seen in lessons.observations]
        plain = np.flatnonzero(lessons.usable.sum(axis=1) >= np.median(lessons.usable.sum(axis=1)))
        rows = plain[lessons.take(plain).spread(MOST_PICTURES)]
        surface, poses = learn_surface([pictures[row] for row in rows], heads[rows])
        person[[p.REST_YAW, p.REST_PITCH]] = np.median(poses[:, [head.YAW, head.PITCH]], axis=0)

        placer, likenesses = HeadPlacer(surface, array("d", person)), np.empty(len(heads))
        for row, picture in enumerate(pictures):
            record = array("d", heads[row])
            likenesses[row], heads[row] = placer.place(picture, record), record
        person[p.FACE_LIKENESS] = np.median(likenesses)
        fitting = likenesses > max(LEAST_LIKENESS * person[p.FACE_LIKENESS], 0.3)
        if not fitting.any():
            raise GazeletError("The face could not be followed from frame to frame. Light it, and try again.")
        return replace(lessons, numbers=np.hstack([lessons.numbers, heads])).take(fitting), surface

    def place_heads(self, numbers: Reals, heads: Reals) -> None:
        heads[:] = numbers[:, -head.SIZE :]


def fit_face(lessons: Lessons, sample_set: SampleSet, eyes: str) -> Fit:
    lessons = only(lessons, eyes)
    model = FaceModel(lessons, sample_set)
    posed, surface = model.pose(lessons)
    model.seat_eyes(posed)
    for _ in range(2):
        model.fit(posed.take(posed.settled), None)
    fit = fit_eyes(posed, model, sample_set, eyes)
    dropped = fit.dropped_counts | {"face hidden": len(lessons) - len(posed)}
    return replace(fit, dropped_counts=dropped, surface=surface)
