"""Trains on so many samples, and prints the seconds. The recording's are repeated, as further sittings."""

import sys
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from gazelet.calibration.learning import add_session
from gazelet.calibration.playback import play, target_samples_of
from gazelet.storage.recording import read_recording
from gazelet.training.samples import SampleSet
from gazelet.training.train import train


def main(folder: Path, method: str, sample_count: int) -> None:
    recording = read_recording(folder)
    sample_set = SampleSet(method, recording.screen, (), recording.distance_mm)
    own = add_session(sample_set, target_samples_of(recording, play(recording, method))).samples
    repeated = (replace(sample, sitting=sitting) for sitting in count() for sample in own)
    # Copied, so that each takes up memory.
    samples = (replace(each, observation=bytes(bytearray(each.observation))) for each in repeated)
    sample_set = replace(sample_set, samples=tuple(islice(samples, sample_count)))
    train(replace(sample_set, samples=own))  # loads all that training imports late
    start_s = time.perf_counter()
    train(sample_set)
    print(time.perf_counter() - start_s)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
