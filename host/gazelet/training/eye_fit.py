"""What the fits of `strip` and `face` share: which eyes to use, and fitting them to the targets.

The head's pose places the anchors, so the targets can place the irises.
"""

from array import array
from dataclasses import dataclass, replace

from gazelet.errors import GazeletError
from gazelet.training.arrays import IRIS_XY
from gazelet.training.dataset import Dataset, require_enough
from gazelet.training.geometry_fit import EyeModel
from gazelet.training.landmark_regressors import HeldOutLandmarks, LandmarkTrainer
from gazelet.training.outliers import drop_off_target
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.reading import eyes_in_use

_WORSE_EYE = 2.5  # An eye that misses by this many times the other's error is left out.
_RARELY = 0.4  # So is one that is seen in less than this share of the frames.


@dataclass(frozen=True)
class Fit:
    dataset: Dataset  # those that were kept
    dropped_counts: dict[str, int]
    eyes: str
    model: EyeModel
    trainer: LandmarkTrainer
    held_out: HeldOutLandmarks
    surface: "array[float] | None" = None


def only(dataset: Dataset, eyes: str) -> Dataset:
    usable = dataset.usable & eyes_in_use(eyes)
    if not usable.any():
        raise GazeletError(f"The eye on the picture's {eyes} was never found. Try --eyes auto.")
    return replace(dataset, usable=usable).take(usable[:, 0] | usable[:, 1])


def _choose_eyes(dataset: Dataset, model: EyeModel) -> str:
    """Leave out an eye that is mostly hidden, or does not follow the targets."""
    seen = dataset.usable.mean(axis=0)
    if seen.min() < _RARELY:
        return "left" if seen[0] > seen[1] else "right"
    if model.noise_px.max() > _WORSE_EYE * model.noise_px.min():
        return "left" if model.noise_px[0] < model.noise_px[1] else "right"
    return "auto"


def fit_eyes(dataset: Dataset, model: EyeModel, sample_set: SampleSet, eyes: str) -> Fit:
    """From a rough fit of `model` to its last, with the landmark regressors."""
    if eyes == "auto":
        eyes = _choose_eyes(dataset, model)
        dataset = only(dataset, eyes)
    kept, dropped = drop_off_target(dataset, model.gaze(dataset, None), sample_set.screen)
    dataset = dataset.take(kept)
    require_enough(dataset, sample_set.screen)

    model.fit(dataset, None)
    landmarks = None
    for last in (False, True):
        marks = model.eyes(dataset, landmarks)
        marks[..., IRIS_XY] = model.on_target(dataset, marks)
        trainer = LandmarkTrainer(dataset, marks)
        held_out = trainer.cross_validate(dataset, marks)
        # Anchors learned from a rough model would bias the next fit toward it.
        landmarks = held_out.landmarks if last else replace(held_out.landmarks, anchors=None)
        model.fit(dataset, landmarks)
    return Fit(dataset, dropped, eyes, model, trainer, held_out)
