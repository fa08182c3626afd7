"""Which targets are shown, and for how long. Places are fractions of the screen from its top left."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise, product

from gazelet.errors import GazeletError

Place = tuple[float, float]

PLAN_NAMES = ("quick", "standard", "pursuit", "grid")
MARGIN = 0.04
TARGET_S = 1.5
FRESH_GAP = 0.025
HEAD_PROMPTS = (
    "Sit as you usually do",
    "Slowly turn your head left and right",
    "Slowly nod up and down",
    "Slowly lean closer, then back",
    "Slowly sway from side to side",
)


@dataclass(frozen=True)
class Step:
    place: Place
    duration_s: float
    prompt: str = ""
    end: Place | None = None  # where a moving target arrives

    def place_at(self, elapsed_s: float) -> Place:
        (x, y), (end_x, end_y) = self.place, self.end or self.place
        share = min(max(elapsed_s / self.duration_s, 0.0), 1.0)
        return x + share * (end_x - x), y + share * (end_y - y)


@dataclass(frozen=True)
class Plan:
    name: str
    steps: tuple[Step, ...]
    max_rate_hz: float = 30.0  # faster frames are near copies, and would only swell the profile
    waits: bool = True  # for eyes that shut or turn away, on a screen of its own

    @property
    def duration_s(self) -> float:
        return sum(step.duration_s for step in self.steps)


ONE_DOT = Plan("recenter", (Step((0.5, 0.5), 2.0),), waits=False)
FEW_DOTS = replace(
    ONE_DOT, steps=tuple(Step(place, 1.4) for place in ((0.2, 0.2), (0.8, 0.8), (0.8, 0.2), (0.2, 0.8)))
)
RECENTER_CHECK = Plan("check", (Step((0.7, 0.35), TARGET_S),), waits=False)


def calibration_plan(name: str, *, head_movement: bool = True) -> Plan:
    """Without `head_movement` nobody is asked to move."""
    if name == "grid":
        return _paper_grid(head_movement)
    if name == "quick":
        steps = [Step(place, 1.25) for place in _shuffled_grid(4, 4)]
    elif name == "standard":
        steps = [Step(place, TARGET_S) for place in _shuffled_grid(6, 5)]
    elif name == "pursuit":
        steps = _pursuit()
    else:
        raise GazeletError(f"There is no plan {name}. Choose from {', '.join(PLAN_NAMES)}.")
    if head_movement:
        prompts = (HEAD_PROMPTS[index * len(HEAD_PROMPTS) // len(steps)] for index in count())
        steps = [replace(step, prompt=prompt) for step, prompt in zip(steps, prompts, strict=False)]
    return Plan(name, tuple(steps))


def plan_of(places: Iterable[Place], duration_s: float = TARGET_S, name: str = "custom") -> Plan:
    return Plan(name, tuple(Step(place, duration_s) for place in places))


def validation_plan(trained: Iterable[Place]) -> Plan:
    """A target in each twelfth of the screen, clear of the trained ones as far as those leave room."""
    taken, chance = set(trained), random.Random(2)

    def clearance(place: Place) -> float:
        return min((FRESH_GAP, *(math.dist(place, other) for other in taken)))

    def somewhere_in(column: int, row: int) -> Place:
        return (column + 0.25 + 0.5 * chance.random()) / 4, (row + 0.25 + 0.5 * chance.random()) / 3

    cells = sorted(product(range(4), range(3)), key=lambda _: chance.random())
    places = (max((somewhere_in(*cell) for _ in range(40)), key=clearance) for cell in cells)
    return plan_of(places, name="validation")


def _across(count: int) -> list[float]:
    return [MARGIN + (1 - 2 * MARGIN) * index / (count - 1) for index in range(count)]


def _shuffled_grid(columns: int, rows: int) -> Sequence[Place]:
    """Shuffled, so that no head pose goes with one part of the screen."""
    chance = random.Random(1)
    return sorted(product(_across(columns), _across(rows)), key=lambda _: chance.random())


def _pursuit() -> list[Step]:
    """To and fro along five rows, resting at each turn and half way."""
    stops = [(x, y) for row, y in enumerate(_across(5)) for x in _across(3)[:: -1 if row % 2 else 1]]
    steps = [Step(stops[0], TARGET_S)]
    for start, end in pairwise(stops):
        steps += [Step(start, 4.5 * math.dist(start, end), end=end), Step(end, 1.25)]
    return steps


def _paper_grid(head_movement: bool) -> Plan:
    """The strip paper's 16 x 12 targets, once for each ninth of the camera's picture."""
    places = [((x + 0.5) / 16, (y + 0.5) / 12) for y in range(12) for x in range(16)[:: -1 if y % 2 else 1]]
    regions = product(("level", "higher", "lower"), ("in the middle", "to the left", "to the right"))
    prompts = [f"Hold your head {height} and {side}" for height, side in regions] if head_movement else [""]
    steps = [
        Step(place, 0.6 if index else 4.0, prompt) for prompt in prompts for index, place in enumerate(places)
    ]
    return Plan("grid", tuple(steps), max_rate_hz=15.0)
