"""Trains on so many samples, and prints the seconds. The profile's own are repeated, as further sittings."""

import sys
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from gazelet.profile import load_profile, load_samples
from gazelet.training.samples import SampleSet
from gazelet.training.train import train


def main(path: Path, sample_count: int) -> None:
    profile, own = load_profile(path), load_samples(path)
    repeated = (replace(sample, sitting=sitting) for sitting in count() for sample in own)
    # Copied, so that each takes up memory.
    samples = (replace(each, observation=bytes(bytearray(each.observation))) for each in repeated)
    sample_set = SampleSet(
        profile.method, profile.screen, tuple(islice(samples, sample_count)), profile.distance_mm
    )
    train(replace(sample_set, samples=own))  # loads all that training imports late
    start_s = time.perf_counter()
    train(sample_set)
    print(time.perf_counter() - start_s)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
