"""Fuzzes profiles, with every checksum made right again, through the loader, the tracker and the commands.

Some runs use the kernels as plain Python, on buffers that check every index.
"""

import json
import math
import struct
import warnings
import zipfile
import zlib
from array import array
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import pytest

import gazelet
from gazelet.errors import GazeletError
from gazelet.logs.writer import LogWriter
from gazelet.profile import Profile, load_profile, load_samples, save_profile
from gazelet.training.replay import gaze_of
from gazelet.training.samples import TrainingSample
from gazelet.training.train import train
from gazelet_firmware import settings
from gazelet_firmware.model import Model
from gazelet_firmware.observation import Observation
from gazelet_firmware.reading import EYE_CHOICES, METHODS
from support.uncompiled import check_every_kernel

from .campaign import Campaign, command
from .mutation import ODD_NUMBERS, mutated, mutated_json, zipped
from .people import calibration_of

FULL_COUNT = 20_000
CHECKED_EVERY = 10  # in a tracked frame, and at ten times this in the search too
TRAINED_EVERY = 1000
LEAST_A_METHOD = 1000  # a calibration takes as long
FOCALS_PX = (None, None, 900, 900, 1e-300, 1e-3, 1e300)  # from the setting lens_mm, or recording.json
NOTES = {
    "monitor": "left",
    "area": {"area_left": 0.5, "area_width": 0.5},
    "weak_places": [[0.1, 0.9]],
    "validation": {"verdict": "good", "mean": {"px": 9.0}},
}


def run(campaign: Campaign, count: int) -> None:
    method_count = min(len(METHODS), math.ceil(count / LEAST_A_METHOD))
    with warnings.catch_warnings(action="ignore"):  # numpy's, of absurd numbers
        for index in range(method_count):
            _fuzz(campaign, calibration_of(index), count // method_count)


def _fuzz(campaign: Campaign, calibration: Any, count: int) -> None:
    chance, path, taught = campaign.chance, campaign.folder / "fuzzed.gazelet", calibration.sample_set
    camera = calibration.camera("still")
    pictures = [camera.image.copy() for _ in range(2) if camera.read()]
    model, seen = calibration.training.model, [sample for sample in taught.samples if sample.observation]
    profile = Profile(taught.method, taught.screen, model, distance_mm=500, notes=NOTES)
    save_profile(path, profile, seen[:2])
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    for index in range(count):
        kind = chance.choice(("file", "description", "model", "model", "samples"))
        if kind == "file":
            name = chance.choice(list(members))
            changed = members | {name: mutated(chance, members[name])}
            path.write_bytes(
                chance.choice((mutated(chance, zipped(members.items())), zipped(changed.items())))
            )
        elif kind == "description":
            description = json.dumps(mutated_json(chance, json.loads(members["profile.json"])))
            path.write_bytes(zipped((members | {"profile.json": description.encode()}).items()))
        elif kind == "model":
            save_profile(
                path, replace(profile, model=_model(chance, model), eyes=chance.choice(EYE_CHOICES)), ()
            )
        else:
            save_profile(path, profile, [_sample(chance, chance.choice(seen))])
        with (
            campaign.attempt(f"changes to the {kind}", GazeletError, (taught.method, kind)),
            pytest.MonkeyPatch.context() as patch,
        ):
            if kind == "description":
                _handle(campaign, path)
            loaded, samples = load_profile(path), load_samples(path)
            tracker = gazelet.Tracker(loaded, focal_px=chance.choice(FOCALS_PX))
            for number, picture in enumerate(pictures):
                if (
                    kind in ("model", "samples")
                    and not index % CHECKED_EVERY
                    and number == bool(index % CHECKED_EVERY**2)
                ):
                    campaign.counts["profiles with every index checked"] += 1
                    check_every_kernel(patch)
                sample = tracker.process(picture, number / 30)
                campaign.require(
                    not sample.valid or math.isfinite(sample.x_px + sample.y_px),
                    "gaze that is no number",
                    index,
                )
            if kind != "model":
                gaze_of(loaded.model, [sample.observation for sample in samples])

    for _ in range(count // TRAINED_EVERY):
        save_profile(
            path, profile, [_sample(chance, each) if chance.random() < 0.02 else each for each in seen]
        )
        with campaign.attempt("trainings on changed samples", GazeletError, taught.method):
            Model.from_bytes(train(replace(taught, samples=load_samples(path))).model)


def _model(chance: Random, packed: bytes) -> bytes:
    if chance.random() < 0.3:
        end = chance.choice((32, len(packed) - 4))
        body = mutated(chance, packed[:end]) + packed[end:-4]
        return body + struct.pack("<I", zlib.crc32(body))
    model = Model.from_bytes(packed)
    if chance.random() < 0.5:
        _spoil(chance, model.person)
    else:
        program = chance.choice(model.programs)
        # Its layout, or its first unit's shift and bias.
        program[chance.choice((0, 1, 2, 3, *(4, 5, 6) * 4))] = chance.choice((0, 1, 2, 30, 1024, 0xFFFF))
    return model.to_bytes()


def _sample(chance: Random, sample: TrainingSample) -> TrainingSample:
    seen, draw = Observation.from_bytes(sample.observation), chance.random()
    if draw < 0.1:
        change: dict[str, Any] = {
            chance.choice(("time_s", "target_x", "target_y")): chance.choice(ODD_NUMBERS)
        }
        return replace(sample, **change)
    if draw < 0.2:
        seen.pictures = [
            bytearray(chance.randbytes(len(each))) for each in seen.pictures[: chance.randrange(4)]
        ]
    else:
        _spoil(chance, seen.numbers)
    return replace(sample, observation=seen.to_bytes())


def _spoil(chance: Random, numbers: "array[float]") -> None:
    for _ in range(chance.randint(1, 4)):
        plausible = chance.choice((0, 1, -1)) * 10 ** chance.uniform(-3, 6)  # which a range check lets by
        numbers[chance.randrange(len(numbers))] = (
            plausible if chance.random() < 0.9 else chance.choice(ODD_NUMBERS)
        )


def _handle(campaign: Campaign, path: Path) -> None:
    """A command may refuse, and must not raise."""
    for words in (("import", path), ("list",), ("delete", path.stem)):
        command("profiles", *words)
    profile = load_profile(path)
    places = [share for place in profile.weak_places for share in place]
    campaign.require(all(0 <= share <= 1 for share in places), "a weak place is off the screen", places)
    settings.check(profile.area)
    LogWriter(log := campaign.folder / "gaze.csv", profile.screen, profile, None, live=False).close()
    with log.open("a") as file:
        file.write("0,0,tracking,1,0,1,1,1,1\n1,1,tracking,1,0,1,1,1,1\n")
    complaint = command("export", log, "--format", "events", "--out", campaign.folder / "out.csv")
    log.unlink()
    campaign.require(not complaint, "a log made with the profile does not open", complaint)
