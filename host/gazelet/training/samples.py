"""What training takes and what it gives back."""

from dataclasses import dataclass

from gazelet.records.sample import Sample
from gazelet.screen import Screen

SETTLE_S = 0.6  # from a target's appearance until the gaze counts as resting on it


@dataclass(frozen=True)
class TargetSample:
    """One frame, captured while a target was on the screen."""

    showing: int  # the same for all frames of one target
    elapsed_s: float  # since the target appeared
    target_x_px: float
    target_y_px: float
    sample: Sample
    observation: bytes = b""


@dataclass(frozen=True)
class TrainingSample:
    """One frame, captured while a target was shown, whether or not the eye had reached it."""

    time_s: float
    target_x: float
    target_y: float
    observation: bytes  # from Tracker.observation(); empty where no eye was found
    sitting: int = 0  # counts up each time samples are added: the spectacles may sit differently


@dataclass(frozen=True)
class SampleSet:
    method: str
    screen: Screen
    samples: tuple[TrainingSample, ...]
    distance_mm: float | None = None
    model: bytes = b""  # of the profile that any of the samples were kept in


@dataclass(frozen=True)
class Training:
    model: bytes  # what the device stores; gazelet_firmware.formats.model reads it
    used_count: int
    dropped_counts: dict[str, int]  # by reason
    target_count: int
    held_out_px: float  # mean error on targets left out of the fit
    quantization_px: float  # the widest gap between the integer network and the float one
    weak_targets: tuple[tuple[float, float], ...]  # worth showing again
    advice: tuple[str, ...]  # whole sentences on screen areas and head poses that lack samples
    later_px: float | None = None  # the mean error to expect on other days, if the method holds on them
    samples: tuple[TrainingSample, ...] = ()  # to keep in the profile, if not those that were given
