"""Accuracy and precision on targets, in pixels, millimetres and degrees."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

from gazelet.errors import GazeletError
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.training.samples import SETTLE_S, TargetSample

Point = tuple[float, float]

WINDOW_SIDES_PX = (80, 120, 160, 200)  # the strip paper's
# The largest mean error in degrees or, where those are unknown, as a share of the screen's diagonal.
VERDICTS = (("good", 1.5, 0.025), ("fair", 3.5, 0.06))
MIN_TRACKED_SHARE = 0.5


@dataclass(frozen=True)
class Extent:
    """None where the screen's size, or for degrees the distance, is unknown."""

    px: float
    mm: float | None
    deg: float | None


@dataclass(frozen=True)
class TargetResult:
    target: Point
    gazes: tuple[Point, ...]  # empty where the eyes were lost throughout


@dataclass(frozen=True)
class Evaluation:
    screen: Screen
    frame_count: int  # scored: blinks and the eye's travel to each target are left out
    tracked_share: float
    mean: Extent  # accuracy: each frame's distance from its target
    median: Extent
    p95: Extent
    sample_to_sample: Extent | None  # precision: the RMS step between frames of one target
    scatter: Extent | None  # precision: the RMS distance from a target's mean gaze
    window_shares: dict[int, float]  # by side in pixels. A frame without gaze is outside
    targets: tuple[TargetResult, ...]

    @property
    def verdict(self) -> str:
        """good, fair or poor."""
        share = self.mean.px / math.hypot(*self.screen.size_px)
        for word, max_deg, max_share in VERDICTS:
            close = share <= max_share if self.mean.deg is None else self.mean.deg <= max_deg
            if close and self.tracked_share >= MIN_TRACKED_SHARE:
                return word
        return "poor"

    def summary(self) -> dict[str, Any]:
        """As JSON can hold it."""
        figures = {name: value for name, value in asdict(self).items() if name != "targets"}
        return figures | {"target_count": len(self.targets), "verdict": self.verdict}


class _Distance(NamedTuple):
    px: float
    mm: float
    deg: float


def evaluate(
    collected: Sequence[TargetSample],
    screen: Screen,
    distance_mm: float | None = None,
    *,
    settle_s: float = SETTLE_S,
    steadied: bool = False,
    lens_known: bool = True,
) -> Evaluation:
    """The first `settle_s` of each target is left out, but never more than half of it.

    Angles are seen from in front of the screen's middle, at `distance_mm` or else the tracker's estimate.
    That is a guess unless the camera's focal length is known, so then there are no angles.
    """
    groups = [_settled(list(group), settle_s) for _, group in groupby(collected, lambda each: each.showing)]
    scored = [each for group in groups for each in group]
    tracked = [each for each in scored if each.sample.valid]
    if not tracked:
        for each in scored:
            require_calibrated(each.sample)
        raise GazeletError(
            f"None of the {len(scored)} frames with a target has gaze. Check that the eyes are in view."
        )
    seen_mm = [each.sample.distance_mm for each in tracked if lens_known and each.sample.distance_mm > 0]
    distance_mm = distance_mm or (median(seen_mm) if seen_mm else math.nan)

    def gaze(each: TargetSample) -> Point:
        sample = each.sample
        return (sample.x_px, sample.y_px) if steadied else (sample.raw_x_px, sample.raw_y_px)

    def distances(pairs: Iterable[tuple[Point, Point]]) -> list[_Distance]:
        return [_distance(one, other, screen, distance_mm) for one, other in pairs]

    pairs = [((each.target_x_px, each.target_y_px), gaze(each)) for each in tracked]
    errors = distances(pairs)
    misses_px = [max(abs(target[0] - at[0]), abs(target[1] - at[1])) for target, at in pairs]
    targets = [
        TargetResult(
            (group[0].target_x_px, group[0].target_y_px),
            tuple(gaze(each) for each in group if each.sample.valid),
        )
        for group in groups
        if group
    ]
    repeated = [result.gazes for result in targets if len(result.gazes) > 1]
    centred = [((fmean(x for x, _ in gazes), fmean(y for _, y in gazes)), gazes) for gazes in repeated]
    steps = distances(step for gazes in repeated for step in pairwise(gazes))
    deviations = distances((centre, at) for centre, gazes in centred for at in gazes)
    return Evaluation(
        screen,
        len(scored),
        len(tracked) / len(scored),
        _extent(map(fmean, zip(*errors, strict=True))),
        _extent(map(median, zip(*errors, strict=True))),
        _extent(sorted(unit)[math.ceil(0.95 * len(unit)) - 1] for unit in zip(*errors, strict=True)),
        _rms(steps),
        _rms(deviations),
        {side: sum(miss <= side / 2 for miss in misses_px) / len(scored) for side in WINDOW_SIDES_PX},
        tuple(targets),
    )


def require_calibrated(sample: Sample) -> None:
    if sample.state == "other_camera":
        raise GazeletError(
            "The profile was made with another camera or picture size. "
            "Choose another with --profile, or calibrate with this camera."
        )


def _settled(group: list[TargetSample], settle_s: float) -> list[TargetSample]:
    start_s = min(settle_s, group[-1].elapsed_s / 2)
    return [each for each in group if each.elapsed_s >= start_s and each.sample.state != "blink"]


def _distance(one: Point, other: Point, screen: Screen, distance_mm: float) -> _Distance:
    # Pixels are taken to be square where only one side is known.
    across = screen.width_mm and screen.width_mm / screen.width_px
    down = screen.height_mm and screen.height_mm / screen.height_px
    across, down = across or down or math.nan, down or across or math.nan
    first, second = (
        ((x - screen.width_px / 2) * across, (y - screen.height_px / 2) * down, distance_mm)
        for x, y in (one, other)
    )
    chord = math.dist(*([part / math.hypot(*ray) for part in ray] for ray in (first, second)))
    return _Distance(
        math.dist(one, other), math.dist(first[:2], second[:2]), math.degrees(2 * math.asin(chord / 2))
    )


def _extent(values: Iterable[float]) -> Extent:
    px, mm, deg = values
    return Extent(px, None if math.isnan(mm) else mm, None if math.isnan(deg) else deg)


def _rms(distances: list[_Distance]) -> Extent | None:
    if not distances:
        return None
    return _extent(math.sqrt(fmean(value**2 for value in unit)) for unit in zip(*distances, strict=True))
