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
from gazelet.storage.log_writer import LogWriter
from gazelet.storage.profile import Profile, load_profile, load_samples, save_profile
from gazelet.training.replay import gaze_of
from gazelet.training.samples import TrainingSample
from gazelet.training.train import train
from gazelet_firmware.device import settings
from gazelet_firmware.formats.method_table import METHODS
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import EYE_CHOICES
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
    campaign.patch.setattr("os.fsync", lambda _: None)
    method_count = min(len(METHODS), math.ceil(count / LEAST_A_METHOD))
    with warnings.catch_warnings(action="ignore"):  # numpy's, of absurd numbers
        for index in range(method_count):
            _fuzz(campaign, calibration_of(index), count // method_count)


def _fuzz(campaign: Campaign, calibration: Any, count: int) -> None:
    chance, path, taught = campaign.chance, campaign.folder / "fuzzed.gazelet", calibration.sample_set
    camera, method = calibration.camera("still"), taught.method
    pictures = [camera.image.copy() for _ in range(2) if camera.read()]
    profile = Profile(method, taught.screen, calibration.training.model, distance_mm=500, notes=NOTES)
    seen = [sample for sample in taught.samples if sample.observation]
    for index in range(count):
        part = chance.choice(("file", "description", "model", "model", "samples"))
        _write_changed(chance, path, profile, chance.choice(seen), part)
        checked = part in ("model", "samples") and not index % CHECKED_EVERY
        with campaign.attempt(f"changes to the {part}", GazeletError, method):
            if part == "description":
                _handle(campaign, path)
            _track(campaign, path, pictures, int(index % CHECKED_EVERY**2 > 0) if checked else None)
    for _ in range(count // TRAINED_EVERY):
        samples = [_sample(chance, method, each) if chance.random() < 0.01 else each for each in seen]
        save_profile(path, profile, samples)
        with campaign.attempt("trainings on changed samples", GazeletError, method):
            Model.from_bytes(train(replace(taught, samples=load_samples(path))).model)


def _track(campaign: Campaign, path: Path, pictures: list[Any], checked_from: int | None) -> None:
    profile, samples = load_profile(path), load_samples(path)
    tracker = gazelet.Tracker(profile, focal_px=campaign.chance.choice(FOCALS_PX))
    with pytest.MonkeyPatch.context() as patch:
        for number, picture in enumerate(pictures):
            if number == checked_from:
                campaign.counts["profiles with every index checked"] += 1
                check_every_kernel(patch)
            try:
                sample = tracker.process(picture, number / 30)
            except ZeroDivisionError:
                if checked_from is None:
                    raise
                campaign.counts["checks cut short where compiled code divides to infinity"] += 1
                return
            sound = not sample.valid or math.isfinite(sample.x_px + sample.y_px)
            campaign.require(sound, "gaze that is no number", profile.method)
        gaze_of(profile.model, [sample.observation for sample in samples])


def _write_changed(chance: Random, path: Path, profile: Profile, sample: TrainingSample, part: str) -> None:
    if part == "model":
        profile = replace(profile, model=_model(chance, profile.model), eyes=chance.choice(EYE_CHOICES))
    save_profile(path, profile, [_sample(chance, profile.method, sample) if part == "samples" else sample])
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if part == "description":
        description = mutated_json(chance, json.loads(members["profile.json"]))
        members["profile.json"] = json.dumps(description).encode()
    target = chance.choice((*members, "the archive")) if part == "file" else ""
    if target in members:
        members[target] = mutated(chance, members[target])
    content = zipped(members.items())
    path.write_bytes(mutated(chance, content) if target == "the archive" else content)


def _model(chance: Random, packed: bytes) -> bytes:
    if chance.random() < 0.3:
        end = chance.choice((32, len(packed) - 4))
        body = mutated(chance, packed[:end]) + packed[end:-4]
        return body + struct.pack("<I", zlib.crc32(body))
    model = Model.from_bytes(packed)
    if chance.random() < 0.6:
        _spoil(chance, model.surface if model.surface and chance.random() < 0.3 else model.params)
    else:
        program = chance.choice(model.networks)
        # Its layout, or its first unit's shift and bias.
        program[chance.choice((0, 1, 2, 3, *(4, 5, 6) * 4))] = chance.choice((0, 1, 2, 30, 1024, 0xFFFF))
    return model.to_bytes()


def _sample(chance: Random, method: str, sample: TrainingSample) -> TrainingSample:
    seen, draw = Observation.from_bytes(sample.observation, method), chance.random()
    if draw < 0.1:
        change: dict[str, Any] = {
            chance.choice(("time_s", "target_x", "target_y")): chance.choice(ODD_NUMBERS)
        }
        return replace(sample, **change)
    if draw < 0.2:
        seen.crops = [bytearray(chance.randbytes(len(each))) for each in seen.crops[: chance.randrange(4)]]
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
