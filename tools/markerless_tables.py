"""Tables 1 and 2 of Stiefelhagen, Yang and Waibel on simulated people, beside the published values.

Each person keeps still above a colour camera and pursues a cursor along rows and then columns.
"""

import argparse
import time
from itertools import pairwise

import numpy as np

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from gazelet.training.arrays import Flags, Reals
from gazelet.training.baselines.face_paper_fit import PaperTrainer
from gazelet.training.dataset import Dataset, build_dataset
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet_firmware.tracking.baselines.face_paper.mapper import ClassicFaceMapper
from gazelet_firmware.tracking.tracker import Tracker

# At this size an eye is about 26 px wide; the paper's fit in 20.
RIG = Rig(frame_width=320, frame_height=240, colour=True, strip="absent", camera_above_mm=-320)
PEOPLE = 4
INPUTS = {False: "equalised", True: "equalised and stabilised"}
PUBLISHED = {False: (1.4, 1.5, 1.8, 2.0, 2.3), True: (1.5, 1.3, 1.6, 1.8, 1.9)}  # the four, then all
SPLITS = ("random split", "held-out targets")
TEST_SHARE = 0.2
LINES, CELLS = (12, 16), (8, 6)


def cursor_path(count: int) -> Reals:
    """So many evenly spaced places in screen pixels."""
    rows, columns = (np.linspace(0.02, 0.98, lines) for lines in LINES)
    ends = (0.02, 0.98)
    turns = [(x, y) for index, y in enumerate(rows) for x in ends[:: -1 if index % 2 else 1]]
    turns += [(x, y) for index, x in enumerate(columns) for y in ends[:: 1 if index % 2 else -1]]
    corners = np.array(turns) * (RIG.screen.width_px, RIG.screen.height_px)
    lengths = np.cumsum([0, *(np.hypot(*(end - start)) for start, end in pairwise(corners))])
    along = np.linspace(0, lengths[-1], count)
    return np.column_stack([np.interp(along, lengths, axis) for axis in corners.T])


def record(seed: int, count: int) -> list[TrainingSample]:
    camera, tracker = SimulatedCamera(Person.from_seed(seed), RIG), Tracker("face-classic")
    samples = []
    for x, y in cursor_path(count).tolist():
        camera.look_at(x, y)
        tracker.process(camera.read())
        samples.append(TrainingSample(camera.truth.time_s, x, y, tracker.observation(), seed))
    return samples


def rows_to_test(dataset: Dataset, split: str) -> Flags:
    """A fifth of the frames at random, or all those in a fifth of the screen's 80 px squares."""
    if split == SPLITS[0]:
        return np.random.default_rng(0).random(len(dataset)) < TEST_SHARE
    column, row = (dataset.targets * CELLS // (RIG.screen.width_px, RIG.screen.height_px)).astype(int).T
    return np.asarray((column + 2 * row) % round(1 / TEST_SHARE) == 1)


def degrees_between(gaze_px: Reals, targets_px: Reals) -> Reals:
    """As seen from the seat."""
    rays, wanted = (
        np.array([RIG.to_room(*at) for at in places]) - RIG.seat for places in (gaze_px, targets_px)
    )
    across = np.linalg.norm(np.cross(rays, wanted), axis=1)
    return np.asarray(np.degrees(np.arctan2(across, np.sum(rays * wanted, axis=1))))


def mean_error_deg(dataset: Dataset, split: str, stabilise: bool) -> float:
    """Templates, screening and weights see the training frames alone. No test frame is screened out."""
    tested = rows_to_test(dataset, split)
    trainer, test = PaperTrainer(dataset.take(~tested), RIG.screen, stabilise=stabilise), dataset.take(tested)
    mapper = ClassicFaceMapper(trainer.model(trainer.train()))
    gaze_px = np.array([mapper.gaze(mapper.patches(each)) for each in test.observations])
    return float(degrees_between(gaze_px, test.targets).mean())


def print_table(title: str, headings: list[str], errors: dict[tuple[bool, str], list[float]]) -> None:
    print(
        f"\n{title}\n\n| Input pictures | Test | {' | '.join(headings)} |\n|---|---|{'--:|' * len(headings)}"
    )
    for (stabilise, test), values in errors.items():
        digits = 1 if test == "published" else 2
        print(f"| {INPUTS[stabilise]} | {test} | {' | '.join(f'{value:.{digits}f}' for value in values)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=5000, help="for each person")
    count = parser.parse_args().frames
    recordings = [record(seed, count) for seed in range(PEOPLE)]
    together = [sample for samples in recordings for sample in samples]
    sets = [
        build_dataset(SampleSet("face-classic", RIG.screen, tuple(each))) for each in (*recordings, together)
    ]
    errors = {}
    for stabilise, published in PUBLISHED.items():
        errors[stabilise, "published"] = list(published)
        for split in SPLITS:
            errors[stabilise, split] = [mean_error_deg(dataset, split, stabilise) for dataset in sets]
    people = [f"Person {seed + 1}" for seed in range(PEOPLE)]
    print_table("Table 1: one network a person", people, {key: row[:-1] for key, row in errors.items()})
    print_table("Table 2: one network for all", ["All four"], {key: row[-1:] for key, row in errors.items()})
    found = ", ".join(f"{len(dataset) / count:.1%}" for dataset in sets[:-1])
    print(f"\nMean errors in degrees. Eyes found in {found} of frames. {time.process_time():.0f} CPU s.")


if __name__ == "__main__":
    main()
