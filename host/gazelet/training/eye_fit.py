"""What the fits of `strip` and `face` share: the eye model, the templates, and which eyes to rely on.

The head's pose and the irises fit a rigid model. That places the templates, which then refine it.
"""

from array import array
from dataclasses import dataclass, replace

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.dataset import Dataset, require_enough
from gazelet.training.general_landmarks import find_regions, make_templates
from gazelet.training.geometry_fit import EyeModel
from gazelet.training.outliers import drop_off_target
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.reading import eyes_in_use

_WORSE_EYE = 2.5  # An eye that misses by this many times the other's error is only a stand-by.
_RARELY = 0.4  # So is one that is seen in less than this share of the frames.


@dataclass(frozen=True)
class Fit:
    dataset: Dataset  # those that were kept, with a stand-by eye still usable
    dropped_counts: dict[str, int]
    eyes: str  # that the model was fitted to
    model: EyeModel
    templates: bytes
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
    """From a rough fit of `model` to its last."""
    if eyes == "auto":
        eyes = _choose_eyes(dataset, model)
    dataset = dataset.take(np.flatnonzero((dataset.usable & eyes_in_use(eyes)).any(axis=1)))
    kept, dropped = drop_off_target(only(dataset, eyes), model.gaze(only(dataset, eyes)), sample_set.screen)
    dataset = dataset.take(kept)
    require_enough(dataset, sample_set.screen)

    model.fit(only(dataset, eyes))
    regions_mm = model.init_regions(dataset)
    # One eye's template first serves both, so that their own are centred alike. A stand-by gets none.
    for shown in ("left" if eyes == "left" else "right", eyes):
        usable = dataset.usable & eyes_in_use(shown)
        templates = make_templates(replace(dataset, usable=usable), regions_mm, model.heads(dataset))
        dataset = find_regions(dataset, regions_mm, templates)
        regions_mm = dataset.regions_mm
    for _ in range(2):
        model.fit(only(dataset, eyes), registered=True)
    for side in np.flatnonzero(np.logical_not(eyes_in_use(eyes))).tolist():
        model.fit_stand_by(dataset, side)
    return Fit(dataset, dropped, eyes, model, templates)
