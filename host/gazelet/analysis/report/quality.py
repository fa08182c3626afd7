"""A log's accuracy, precision and data loss (Holmqvist, Nyström and Mulvey 2012)."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gazelet.analysis.evaluation import Evaluation, evaluate
from gazelet.errors import GazeletError
from gazelet.records.events import Marker
from gazelet.records.sample import STATES
from gazelet.storage.gaze_log import GazeLog, Numbers
from gazelet.training.samples import SETTLE_S, TargetSample

TARGET = re.compile(r"target (-?\d{1,6}(?:\.\d+)?) (-?\d{1,6}(?:\.\d+)?)", re.IGNORECASE)
LONGEST_TARGET_S = 3.0
SCORED_FRAMES = 30  # of each target: the others are near copies
MISSING = "missing"


@dataclass(frozen=True)
class Precision:
    step_px: float  # RMS, from sample to sample
    scatter_px: float  # RMS, about each fixation's mean


def degrees_per_px(log: GazeLog) -> float | None:
    """At the middle of the screen."""
    screen, distance_mm = log.screen, log.eye_distance_mm()
    if not (screen.width_mm and distance_mm):
        return None
    return math.degrees(screen.width_mm / screen.width_px / distance_mm)


def spans_s(log: GazeLog) -> Numbers:
    """The time that each sample stands for: until the next, or one local interval before a gap."""
    steps_s = np.diff(log.times_s, append=log.times_s[-1] + log.interval_s)
    return np.where(np.append(log.gaps, False), log.local_intervals_s, steps_s)


def drifted_share(log: GazeLog) -> float:
    """Of the time with gaze."""
    spans = spans_s(log)
    return float(spans[log.drifted].sum() / (spans[log.valid].sum() or 1))


def time_shares(log: GazeLog) -> dict[str, float]:
    """By state, and MISSING for the time that has no samples."""
    shares = np.bincount(log.states, spans_s(log), len(STATES)) / log.length_s
    return dict(zip(STATES, shares.tolist(), strict=True)) | {MISSING: max(0.0, 1 - float(shares.sum()))}


def precision(log: GazeLog) -> Precision | None:
    """Of raw gaze within fixations."""
    fixations = np.array([(each.start_s, each.end_s) for each in log.events_of("fixation")])
    if not len(fixations):
        return None
    indices = np.searchsorted(fixations[:, 0], log.times_s, "right") - 1
    inside = (indices >= 0) & (log.times_s <= fixations[indices, 1]) & log.valid
    indices, points = indices[inside], (log.columns["raw_x"] + 1j * log.columns["raw_y"])[inside]
    steps = np.diff(points)[np.diff(indices) == 0]
    if not len(steps):
        return None
    sums = np.bincount(indices, points.real) + 1j * np.bincount(indices, points.imag)
    deviations = points - sums[indices] / np.bincount(indices)[indices]
    return Precision(*(float(np.sqrt(np.mean(np.abs(each) ** 2))) for each in (steps, deviations)))


def accuracy(log: GazeLog) -> Evaluation | None:
    """On the targets that `target X Y` markers announce. Each lasts until the next marker."""
    collected = []
    for showing, (marker, after) in enumerate(pairwise((*log.markers, Marker(math.inf, "")))):
        if target := TARGET.fullmatch(marker.text):
            length_s = min(after.time_s - marker.time_s, LONGEST_TARGET_S)
            settled_s, place = min(SETTLE_S, length_s / 2), (float(target[1]), float(target[2]))
            first, end = np.searchsorted(log.times_s, [marker.time_s + settled_s, marker.time_s + length_s])
            for sample in log.samples(slice(first, end, (end - first) // SCORED_FRAMES + 1)):
                collected.append(TargetSample(showing, sample.time_s - marker.time_s, *place, sample))
    try:
        return evaluate(collected, log.screen, log.eye_distance_mm(), settle_s=0, lens_known=False)
    except GazeletError:  # there are no targets, or none with gaze
        return None
