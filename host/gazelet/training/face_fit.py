"""Fitting a bare face: `geometry_fit`'s eye model, on head poses from aligning to `face_surface`'s shape."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from gazelet.errors import GazeletError
from gazelet.training.arrays import Reals
from gazelet.training.dataset import Dataset, read_model, read_observation
from gazelet.training.eye_fit import Fit, fit_eyes, only
from gazelet.training.face_surface import MOST_CROPS, learn_surface
from gazelet.training.geometry_fit import EyeModel
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet_firmware.formats import head_pose, parameters
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.tracking.face import head_aligner
from gazelet_firmware.tracking.face.head_aligner import HeadAligner, shows_face, without_face
from gazelet_firmware.tracking.face.rough_pose import estimate_head_pose

_EYES_Z_MM, _EYES_Z_SIGMA_MM = -4.0, 2.5  # in the usual face's frame
_OF_SURFACE = [
    parameters.FOCAL_PX,
    parameters.OPTICS_KNOWN,
    parameters.REST_YAW,
    parameters.REST_PITCH,
    parameters.FACE_CORRELATION,
]
_SIZE_SIGMA = 0.06  # Distance is judged from the eyes' spacing, which varies by this much between people.


def _rough_heads(observations: Iterable[Observation], params: Reals) -> Reals:
    numbers = np.array([seen.numbers for seen in observations])
    heads = np.empty((len(numbers), head_pose.SIZE))
    estimate_head_pose(len(heads), numbers, params, heads)
    return heads


def _place(
    observations: Sequence[Observation], surface: "array[float]", params: Reals
) -> tuple[Reals, Reals]:
    """Head records, and correlations to the surface."""
    aligner, heads = HeadAligner(surface, array("d", params)), _rough_heads(observations, params)
    correlations = np.empty(len(heads))
    for row, seen in enumerate(observations):
        heads[row], correlations[row] = aligner.align(seen, array("d", heads[row]))
    return heads, correlations


def without_faces(samples: Sequence[TrainingSample], model: Model) -> tuple[TrainingSample, ...]:
    """As a profile keeps them: with the head's pose, and no picture of the face."""
    found = [read_observation(sample.observation, model.method) for sample in samples if sample.observation]
    heads, correlations = _place(found, model.surface, np.array(model.params))
    posed = (
        without_face(seen, array("d", head)).to_bytes() if fits else b""
        for seen, head, fits in zip(found, heads, correlations > head_aligner.MIN_CORRELATION, strict=True)
    )
    return tuple(
        replace(sample, observation=next(posed)) if sample.observation else sample for sample in samples
    )


class FaceModel(EyeModel):
    """Head poses come from `pose`, which is too slow to repeat as a fit changes the focal length."""

    def __init__(self, dataset: Dataset, sample_set: SampleSet) -> None:
        super().__init__(dataset, sample_set)
        params = self.params
        params[parameters.EYES_Y], params[parameters.EYES_Z] = 0, _EYES_Z_MM
        self.prior_sigma[parameters.EYES_Z] = _EYES_Z_SIGMA_MM
        self._posed_focal_px = 0.0
        self.prior_sigma[parameters.PX_PER_MM] = max(
            self.prior_sigma[parameters.PX_PER_MM], _SIZE_SIGMA * params[parameters.PX_PER_MM]
        )

    def pose(self, dataset: Dataset, earlier: Model | None) -> tuple[Dataset, "array[float]"]:
        """The rows that the face's surface fits, with a head record after their numbers; the surface.

        Stored samples have poses by the `earlier` model's surface, which is kept unless the face has changed.
        """
        params, pictured = self.params, np.array([shows_face(seen) for seen in dataset.observations])
        surface = None
        if earlier and not pictured.all():
            self.prior_sigma.pop(parameters.FOCAL_PX, None)
            params[_OF_SURFACE] = np.array(earlier.params)[_OF_SURFACE]
            heads, correlations = _place(list(dataset.observations), earlier.surface, params)
            if not pictured.any() or np.median(correlations[pictured]) > head_aligner.GOOD_CORRELATION:
                surface = earlier.surface
        if surface is None:
            surface = self._learn_surface(dataset.take(pictured))
            heads, correlations = _place(list(dataset.observations), surface, params)
            params[parameters.FACE_CORRELATION] = usual = max(np.median(correlations[pictured]), 0.5)
            correlations[pictured] /= usual
        self._posed_focal_px = params[parameters.FOCAL_PX]
        fitting = correlations > head_aligner.MIN_CORRELATION
        if not fitting.any():
            raise GazeletError("The face could not be followed from frame to frame. Light it, and try again.")
        return replace(dataset, numbers=np.hstack([dataset.numbers, heads])).take(fitting), surface

    def _learn_surface(self, dataset: Dataset) -> "array[float]":
        if not len(dataset):
            raise GazeletError("The samples show no face to learn from. Calibrate afresh.")
        eye_counts = dataset.usable.sum(axis=1)
        dataset = dataset.take(eye_counts >= np.median(eye_counts))
        dataset = dataset.take(dataset.spread(MOST_CROPS))
        observations = list(dataset.observations)
        surface, poses = learn_surface(observations, _rough_heads(observations, self.params))
        self.rest_at(poses)
        self.params[parameters.FACE_CORRELATION] = 1
        return surface

    def estimate_head_pose(self, numbers: Reals, heads: Reals) -> None:
        heads[:] = posed = numbers[:, -head_pose.SIZE :]
        zoom = self.params[parameters.FOCAL_PX] / self._posed_focal_px
        if zoom == 1:
            return
        # Through a longer lens the same picture is a head further off, turned alike from its own ray.
        heads[:, head_pose.ORIGIN_Z] *= zoom
        heads[:, head_pose.IRISES : head_pose.STEP_Y + 1] /= zoom
        old, new = (each[:, head_pose.ORIGIN_X : head_pose.ORIGIN_Z + 1] for each in (posed, heads))
        turn = np.cross(old, new) / (np.linalg.norm(old, axis=1) * np.linalg.norm(new, axis=1))[:, None]
        axes = Rotation.from_rotvec(turn).as_matrix() @ posed[:, : head_pose.ORIGIN_X].reshape(-1, 3, 3)
        heads[:, : head_pose.ORIGIN_X] = axes.reshape(len(heads), -1)


def fit_face(dataset: Dataset, sample_set: SampleSet, eyes: str) -> Fit:
    dataset = only(dataset, eyes)
    model = FaceModel(dataset, sample_set)
    earlier = read_model(sample_set.model) if sample_set.model else None
    posed, surface = model.pose(dataset, earlier if earlier and earlier.surface else None)
    model.init_eye_centres(posed)
    model.orient_camera(posed)
    for _ in range(2):
        model.fit(posed.take(posed.settled))
    fit = fit_eyes(posed, model, sample_set, eyes)
    kept = fit.dataset
    if model.prior_sigma.pop(parameters.FOCAL_PX, None):  # The surface is learned again, with the fitted one.
        kept, surface = model.pose(kept, None)
        model.fit(only(kept, fit.eyes), registered=True)
    dropped = fit.dropped_counts | {"face hidden": len(dataset) - len(posed) + len(fit.dataset) - len(kept)}
    return replace(fit, dataset=kept, dropped_counts=dropped, surface=surface)
