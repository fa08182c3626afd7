"""Compares fixation detectors with the human coders of Lund2013 (Andersson et al. 2017).

    python tools/compare_events.py FOLDER

FOLDER holds one CSV a recording, with time_s,x,y,coder_mn,coder_ra. The Python needs pymovements.
Sorted by name, every second recording is for tuning and the others are held out.
"""

import itertools
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazelet_firmware.formats.reading import BLINK, TRACKING
from gazelet_firmware.tracking.event_detection import FIXATION, EventDetector

SCREEN_PX = (1024, 768)
PIXEL_MM = (380 / 1024, 300 / 768)
DISTANCE_MM = 670
CODED_FIXATION = 1
# Samples a second, and added noise in degrees on each axis.
CONDITIONS = ((60, 0.0), (30, 0.0), (120, 0.0), (60, 0.3))
PEERS = ("I-VT", "I-DT", "I-HMM")
Mask = NDArray[np.bool_]


class Trace(NamedTuple):
    rate_hz: int
    gaze_px: NDArray[np.float64]  # NaN where lost
    coded: Mask  # a row for each coder

    @property
    def gaze_deg(self) -> NDArray[np.float64]:
        gaze_mm = (self.gaze_px - np.array(SCREEN_PX) / 2) * PIXEL_MM
        return np.asarray(np.degrees(np.arctan(gaze_mm / DISTANCE_MM)))


Detector = Callable[[Trace], Mask]


def read_trace(path: Path, rate_hz: int, noise_deg: float) -> Trace:
    """Takes the nearest sample, as a camera with a short exposure would."""
    table = np.genfromtxt(path, delimiter=",", skip_header=1)
    times_s = np.arange(0, table[-1, 0], 1 / rate_hz)
    rows = table[np.rint(np.interp(times_s, table[:, 0], np.arange(len(table)))).astype(int)]
    gaze_px = np.where((rows[:, 1:3] == 0).all(axis=1, keepdims=True), np.nan, rows[:, 1:3])
    noise_px = np.radians(noise_deg) * DISTANCE_MM / np.array(PIXEL_MM)
    gaze_px += np.random.default_rng(0).standard_normal(gaze_px.shape) * noise_px
    return Trace(rate_hz, gaze_px, rows[:, 3:5].T == CODED_FIXATION)


def kappa(one: Mask, other: Mask) -> float:
    chance = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    return float(((one == other).mean() - chance) / (1 - chance))


def score(detect: Detector, traces: list[Trace]) -> float:
    """Cohen's kappa over all samples, as the mean for the two coders."""
    found = np.concatenate([detect(trace) for trace in traces])
    return float(np.mean([kappa(found, coder) for coder in np.hstack([trace.coded for trace in traces])]))


def covered(spans: Iterable[tuple[float, float]], times: NDArray[Any]) -> Mask:
    mask = np.zeros(len(times), bool)
    for start, end in spans:
        mask |= (start <= times) & (times <= end)
    return mask


def gazelet(trace: Trace) -> Mask:
    detector, events = EventDetector(*SCREEN_PX), []
    times_s = np.arange(len(trace.gaze_px)) / trace.rate_hz
    for time_s, (x, y) in zip(times_s.tolist(), trace.gaze_px.tolist(), strict=True):
        events += detector.update(time_s, TRACKING if x == x else BLINK, x, y)
    events += detector.finish()
    return covered(((event.start_s, event.end_s) for event in events if event.kind == FIXATION), times_s)


def peer(name: str, threshold: float, shortest_ms: int, velocity: str, trace: Trace) -> Mask:
    """Time is counted in samples, since its I-DT wants whole, constant steps."""
    import pymovements as pm  # type: ignore[import-not-found]
    from pymovements.transforms.numpy import pos2vel  # type: ignore[import-not-found]

    steps = np.arange(len(trace.gaze_px))
    shortest = max(2, round(shortest_ms * trace.rate_hz / 1000))
    if name == "I-DT":
        events = pm.events.idt(
            trace.gaze_deg, steps, minimum_duration=shortest, dispersion_threshold=threshold
        )
    else:
        speeds = pos2vel(trace.gaze_deg, trace.rate_hz, method=velocity)
        if name == "I-HMM":
            events = pm.events.ihmm(speeds, steps, minimum_duration=shortest)
        else:
            events = pm.events.ivt(speeds, steps, minimum_duration=shortest, velocity_threshold=threshold)
    return covered(events.frame.select("onset", "offset").rows(), steps)


def peer_settings(name: str) -> list[Detector]:
    """Its defaults come first."""
    if name == "I-DT":
        grid = itertools.product((1.0, 0.4, 0.55, 0.7, 1.4, 2, 2.7, 3.5), (100, 33, 50, 67), ("",))
    else:
        thresholds = (20, 8, 11, 15, 27, 35, 45, 60, 80) if name == "I-VT" else (0,)
        grid = itertools.product(thresholds, (100, 33, 50, 67), ("smooth", "neighbors", "preceding"))
    return [partial(peer, name, *settings) for settings in grid]


def main(folder: Path) -> None:
    paths = sorted(folder.glob("*.csv"))
    parts = {"Tuning": paths[1::2], "Held out": paths[::2]}
    for name, part in parts.items():
        print(f"{name}: {', '.join(path.stem for path in part)}")
    print(
        "\n| Trace | gazelet | " + "".join(f"{name} | tuned | " for name in PEERS) + "Coder against coder |"
    )
    print("|---|" + "--:|" * (2 * len(PEERS) + 2))
    for rate_hz, noise_deg in CONDITIONS:
        tuning, held_out = (
            [read_trace(path, rate_hz, noise_deg) for path in part] for part in parts.values()
        )
        detectors: list[Detector] = [gazelet]
        for name in PEERS:
            settings = peer_settings(name)
            detectors += [settings[0], max(settings, key=partial(score, traces=tuning))]
        figures = [score(detect, held_out) for detect in detectors]
        figures.append(kappa(*np.hstack([trace.coded for trace in held_out])))
        label = f"{rate_hz} Hz" + (f", {noise_deg}° of noise added" if noise_deg else "")
        print(f"| {label} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
