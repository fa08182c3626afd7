"""What the fits of `strip` and `face` share: which eyes to use, and fitting them to the targets.

The head's pose places the sockets, so the targets can place the irises.
"""

from array import array
from dataclasses import dataclass, replace

from gazelet.errors import GazeletError
from gazelet.training.dataset import Lessons, require_enough
from gazelet.training.geometry_fit import EyeModel
from gazelet.training.landmark_regressors import Findings, SeekerSchool
from gazelet.training.outliers import drop_off_target
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.reading import eyes_in_use
from gazelet_firmware.tracking.gaze.eye_model import IRIS

_WORSE_EYE = 2.5  # An eye that misses by this many times the other's error is left out.
_RARELY = 0.4  # So is one that is seen in less than this share of the frames.


@dataclass(frozen=True)
class Fit:
    lessons: Lessons  # those that were kept
    dropped_counts: dict[str, int]
    eyes: str
    model: EyeModel
    school: SeekerSchool
    findings: Findings
    surface: "array[float] | None" = None


def only(lessons: Lessons, eyes: str) -> Lessons:
    usable = lessons.usable & eyes_in_use(eyes)
    if not usable.any():
        raise GazeletError(f"The eye on the picture's {eyes} was never found. Try --eyes auto.")
    return replace(lessons, usable=usable).take(usable[:, 0] | usable[:, 1])


def _choose_eyes(lessons: Lessons, model: EyeModel) -> str:
    """Leave out an eye that is mostly hidden, or does not follow the targets."""
    seen = lessons.usable.mean(axis=0)
    if seen.min() < _RARELY:
        return "left" if seen[0] > seen[1] else "right"
    if model.noise_px.max() > _WORSE_EYE * model.noise_px.min():
        return "left" if model.noise_px[0] < model.noise_px[1] else "right"
    return "auto"


def fit_eyes(lessons: Lessons, model: EyeModel, sample_set: SampleSet, eyes: str) -> Fit:
    """From a rough fit of `model` to its last, with the seekers."""
    if eyes == "auto":
        eyes = _choose_eyes(lessons, model)
        lessons = only(lessons, eyes)
    kept, dropped = drop_off_target(lessons, model.gaze(lessons, None), sample_set.screen)
    lessons = lessons.take(kept)
    require_enough(lessons, sample_set.screen)

    model.fit(lessons, None)
    sightings = None
    for last in (False, True):
        marks = model.eyes(lessons, sightings)
        marks[..., IRIS : IRIS + 2] = model.on_target(lessons, marks)
        school = SeekerSchool(lessons, marks)
        findings = school.examine(lessons, marks)
        # Sockets taught from a rough model would hold the next fit to it.
        sightings = findings.sightings if last else replace(findings.sightings, sockets=None)
        model.fit(lessons, sightings)
    return Fit(lessons, dropped, eyes, model, school, findings)
