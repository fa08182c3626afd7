"""Calibrate simulated people through the device loop, and measure their error on fresh targets.

    python -m tools.accuracy.people

Each has the standard 45 s calibration at 30 Hz with a freely moving head, through a distorting lens.
The strip has its raised mark and is bent by 1.5 mm. Then it slips, and they recenter;
or, with --minutes, they go on looking at targets for that long, at 10 Hz throughout.
Seeds 1000 to 1019 are kept for this measurement. To tune anything, choose others with --first-seed.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

import gazelet
from gazelet.calibration.display import CalibrationDisplay
from gazelet.calibration.learning import add_session, learn
from gazelet.calibration.plans import calibration_plan, validation_plan
from gazelet.calibration.procedure import trained_places
from gazelet.calibration.recentering import recenter
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from gazelet.simulator.truth import Truth
from gazelet.sources.simulated import SimulatedSource
from gazelet.training.samples import SETTLE_S, SampleSet, TargetSample
from gazelet_firmware.formats.method_table import METHODS, wears_strip
from gazelet_firmware.imaging.frame import Frame

SAGITTA_MM = 1.5
SLIP_MM = 3.0


class Score(NamedTuple):
    error_deg: float  # the mean, unsteadied, over every frame with gaze
    tracked_share: float  # of the frames with open eyes


class WitnessedSource(SimulatedSource):
    """Keeps each frame's truth, which only the scoring sees."""

    def __init__(self, simulator: SimulatedCamera) -> None:
        super().__init__(simulator, live=False)
        self._truths: dict[int, Truth] = {}

    def read(self, timeout_s: float) -> Frame:
        frame = self.simulator.read()
        self._truths[round(frame.captured_ns / 1e6)] = self.simulator.truth
        return frame

    def score(self, looks: list[TargetSample]) -> Score:
        """Angles are seen from where the eyes really were."""
        errors, tracked = [], []
        for look in (look for look in looks if look.elapsed_s >= SETTLE_S):
            sample, truth = look.sample, self._truths[round(look.sample.time_s * 1e3)]
            if not truth.blink:
                tracked.append(sample.valid)
            if sample.valid:
                target = (look.target_x_px, look.target_y_px)
                errors.append(truth.angle_deg(target, (sample.raw_x_px, sample.raw_y_px)))
        return Score(float(np.mean(errors)) if errors else np.nan, float(np.mean(tracked)))


def measure(method: str, spectacles: bool, minutes: float, seed: int) -> tuple[Score, Score]:
    """Before the slip and after recentering, or in the first and last tenths of the minutes."""
    rig = Rig(strip="marked" if wears_strip(method) else "absent", strip_sagitta_mm=SAGITTA_MM)
    person = replace(Person.from_seed(seed), spectacles=spectacles)
    simulator = SimulatedCamera(person, rig, frame_rate=10 if minutes else 30)
    simulator.head_motion = "free"
    source, screen = WitnessedSource(simulator), rig.screen
    with gazelet.connect(source, method=method) as client:
        show = partial(CalibrationDisplay(client, screen).show, screen=screen)
        learned = learn(add_session(SampleSet(method, screen, ()), show(calibration_plan("standard"))))
        fresh = validation_plan(trained_places(learned))
        client.install(learned.profile)
        if minutes:
            end_s, scores = simulator.truth.time_s + 60 * minutes, []
            while simulator.truth.time_s < end_s:
                scores.append(source.score(show(fresh)))
            tenth = max(len(scores) // 10, 1)
            return Score(*np.mean(scores[:tenth], axis=0)), Score(*np.mean(scores[-tenth:], axis=0))
        before = source.score(show(fresh))
        simulator.slip(SLIP_MM)
        recenter(client, CalibrationDisplay(client, screen).show)
        return before, source.score(show(fresh))


def attempt(method: str, spectacles: bool, minutes: float, seed: int) -> list[float] | str:
    """One row of the table, or why there is none."""
    try:
        before, after = measure(method, spectacles, minutes, seed)
    except gazelet.GazeletError as error:
        return str(error)
    return [*before, *after, after.error_deg - before.error_deg]


def print_row(name: object, row: list[float]) -> None:
    print("| {} | {:.2f} | {:.1%} | {:.2f} | {:.1%} | {:+.2f} |".format(name, *row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--method", choices=METHODS, default=METHODS[0])
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--spectacles", action="store_true", help="draw their rims round the eyes")
    parser.add_argument("--minutes", type=float, default=0, help="measure drift instead of a slip")
    parser.add_argument("--jobs", type=int, default=1, help="people measured at once")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.people)
    print(f"| Simulated person, {options.method} | Error, deg | Tracked | Later, deg | Tracked | Change |")
    print("|---|--:|--:|--:|--:|--:|")
    rows = []
    with ProcessPoolExecutor(options.jobs) as pool:
        results = pool.map(partial(attempt, options.method, options.spectacles, options.minutes), seeds)
        for seed, row in zip(seeds, results, strict=True):
            if isinstance(row, str):
                print(f"| {seed} | failed: {row} |", flush=True)
            else:
                rows.append(row)
                print_row(seed, row)
    if rows:
        print_row(f"Mean of {len(rows)}", np.mean(rows, axis=0).tolist())
        print_row("Worst", np.where([1, 0, 1, 0, 1], np.max(rows, axis=0), np.min(rows, axis=0)).tolist())
    if len(rows) < len(seeds):
        raise SystemExit(f"{len(seeds) - len(rows)} of {len(seeds)} people could not be measured.")


if __name__ == "__main__":
    main()
