"""Fitting a bare face. Its surface gives the head's pose, as the strip would."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.arrays import Reals
from gazelet.training.dataset import Lessons, read_observation
from gazelet.training.eye_fit import Fit, fit_eyes, only
from gazelet.training.face_surface import MOST_PICTURES, learn_surface
from gazelet.training.geometry_fit import EyeModel
from gazelet.training.replay import read_model
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet_firmware.formats import head_pose as head
from gazelet_firmware.formats import parameters as p
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.tracking.face.face_mapper import (
    GOOD_LIKENESS,
    LEAST_LIKENESS,
    HeadPlacer,
    shows_face,
    without_face,
)
from gazelet_firmware.tracking.face.rough_pose import place_heads

_EYES_Z_MM, _EYES_Z_LEEWAY_MM = -4.0, 2.5  # in the usual face's frame
_OF_SURFACE = [p.FOCAL_PX, p.OPTICS_KNOWN, p.REST_YAW, p.REST_PITCH, p.FACE_LIKENESS]
_SIZE_LEEWAY = 0.06  # Distance is judged from the eyes' spacing, which varies by this much between people.


def _rough_heads(observations: Iterable[Observation], person: Reals) -> Reals:
    numbers = np.array([seen.numbers for seen in observations])
    heads = np.empty((len(numbers), head.SIZE))
    place_heads(len(heads), numbers, person, heads)
    return heads


def _place(
    observations: Sequence[Observation], surface: "array[float]", person: Reals
) -> tuple[Reals, Reals]:
    """Head records, and likenesses to the surface."""
    placer, heads = HeadPlacer(surface, array("d", person)), _rough_heads(observations, person)
    likenesses = np.empty(len(heads))
    for row, seen in enumerate(observations):
        record = array("d", heads[row])
        likenesses[row], heads[row] = placer.place(seen, record), record
    return heads, likenesses


def without_faces(samples: Sequence[TrainingSample], model: Model) -> tuple[TrainingSample, ...]:
    """As a profile keeps them: with the head's pose, and no picture of the face."""
    found = [read_observation(sample.observation, model.method) for sample in samples if sample.observation]
    posed = (
        without_face(seen, array("d", record)).to_bytes() if likeness > LEAST_LIKENESS else b""
        for seen, record, likeness in zip(
            found, *_place(found, model.surface, np.array(model.person)), strict=True
        )
    )
    return tuple(
        replace(sample, observation=next(posed)) if sample.observation else sample for sample in samples
    )


class FaceModel(EyeModel):
    """Its lessons come from `pose`, which is too slow to repeat as a fit changes the focal length."""

    def __init__(self, lessons: Lessons, sample_set: SampleSet) -> None:
        super().__init__(lessons, sample_set)
        person = self.person
        person[p.EYES_Y], person[p.EYES_Z] = 0, _EYES_Z_MM
        self.leeway[p.EYES_Z] = _EYES_Z_LEEWAY_MM
        self.leeway.pop(p.FOCAL_PX, None)
        self.leeway[p.PX_PER_MM] = max(self.leeway[p.PX_PER_MM], _SIZE_LEEWAY * person[p.PX_PER_MM])

    def pose(self, lessons: Lessons, earlier: Model | None) -> tuple[Lessons, "array[float]"]:
        """The lessons that the face's surface fits, with a head record after their numbers; the surface.

        Stored lessons have poses by the `earlier` model's surface, which is kept unless the face has changed.
        """
        person, pictured = self.person, np.array([shows_face(seen) for seen in lessons.observations])
        surface = None
        if earlier and not pictured.all():
            person[_OF_SURFACE] = np.array(earlier.person)[_OF_SURFACE]
            heads, likenesses = _place(list(lessons.observations), earlier.surface, person)
            if not pictured.any() or np.median(likenesses[pictured]) > GOOD_LIKENESS:
                surface = earlier.surface
        if surface is None:
            surface = self._learn_surface(lessons.take(pictured))
            heads, likenesses = _place(list(lessons.observations), surface, person)
            person[p.FACE_LIKENESS] = usual = max(np.median(likenesses[pictured]), 0.5)
            likenesses[pictured] /= usual
        fitting = likenesses > LEAST_LIKENESS
        if not fitting.any():
            raise GazeletError("The face could not be followed from frame to frame. Light it, and try again.")
        return replace(lessons, numbers=np.hstack([lessons.numbers, heads])).take(fitting), surface

    def _learn_surface(self, lessons: Lessons) -> "array[float]":
        if not len(lessons):
            raise GazeletError("The samples show no face to learn from. Calibrate afresh.")
        eye_counts = lessons.usable.sum(axis=1)
        lessons = lessons.take(eye_counts >= np.median(eye_counts))
        lessons = lessons.take(lessons.spread(MOST_PICTURES))
        pictures = [seen.pictures[2] for seen in lessons.observations]
        surface, poses = learn_surface(pictures, _rough_heads(lessons.observations, self.person))
        self.person[[p.REST_YAW, p.REST_PITCH]] = np.median(poses[:, [head.YAW, head.PITCH]], axis=0)
        self.person[p.FACE_LIKENESS] = 1
        return surface

    def place_heads(self, numbers: Reals, heads: Reals) -> None:
        heads[:] = numbers[:, -head.SIZE :]


def fit_face(lessons: Lessons, sample_set: SampleSet, eyes: str) -> Fit:
    lessons = only(lessons, eyes)
    model = FaceModel(lessons, sample_set)
    earlier = read_model(sample_set.model) if sample_set.model else None
    posed, surface = model.pose(lessons, earlier if earlier and earlier.surface else None)
    model.seat_eyes(posed)
    for _ in range(2):
        model.fit(posed.take(posed.settled), None)
    fit = fit_eyes(posed, model, sample_set, eyes)
    dropped = fit.dropped_counts | {"face hidden": len(lessons) - len(posed)}
    return replace(fit, dropped_counts=dropped, surface=surface)
