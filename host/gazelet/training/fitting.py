"""What the fits of `strip` and `face` share: which eyes to use, and what a fit ends with."""

from dataclasses import dataclass, replace

from gazelet.errors import GazeletError
from gazelet.training.eye_model import EyeModel
from gazelet.training.lessons import Lessons
from gazelet.training.seekers import Findings, SeekerSchool
from gazelet_firmware.reading import eyes_in_use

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
    uses_face: bool = False  # its picture, for the looks


def only(lessons: Lessons, eyes: str) -> Lessons:
    usable = lessons.usable & eyes_in_use(eyes)
    if not usable.any():
        raise GazeletError(f"The eye on the picture's {eyes} was never found. Try --eyes auto.")
    return replace(lessons, usable=usable).take(usable[:, 0] | usable[:, 1])


def choose_eyes(lessons: Lessons, model: EyeModel) -> str:
    """Leave out an eye that is mostly hidden, or does not follow the targets."""
    seen = lessons.usable.mean(axis=0)
    if seen.min() < _RARELY:
        return "left" if seen[0] > seen[1] else "right"
    if model.noise_px.max() > _WORSE_EYE * model.noise_px.min():
        return "left" if model.noise_px[0] < model.noise_px[1] else "right"
    return "auto"
