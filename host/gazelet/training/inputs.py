"""What a method hands to the network's training."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from gazelet.training.lessons import Lessons
from gazelet.training.quantize import Reals


@dataclass(frozen=True)
class Inputs:
    lessons: Lessons  # those that were kept
    dropped_counts: dict[str, int]
    values: Reals  # rows of twelve, as the firmware would give them for targets that it was not trained on
    means: Reals
    scales: Reals
    expected: Reals  # the linear weights to fall back on, for scaled inputs
    strengths: Sequence[float]  # with which to hold to them
    person: Reals
    heads: Reals
    eyes: str = "auto"
    programs: "list[array[int]]" = field(default_factory=list)
    surface: "array[float] | None" = None
