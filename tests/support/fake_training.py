"""Training for the tracker of fakes.py, and the host-side things that go with it."""

import json
import sys
import time
from statistics import median
from types import SimpleNamespace

import cv2
import numpy as np

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.sources.clock import HostClock
from gazelet.storage.profile import Profile
from gazelet.training.samples import Training
from support.fakes import HEIGHT, WIDTH, FakeCamera, FakeModel, build_tracker, model_for, pixels_for

SCREEN = Screen(640, 480, 400, 300)


class PacedCamera(FakeCamera):
    def __init__(self, clock=None):
        super().__init__(clock or HostClock())

    def pass_time(self):
        time.sleep(0.005)


def person_camera(live):
    return PacedCamera() if live else FakeCamera(live=False)


def install(monkeypatch):
    """Stands in for the tracker, training and the source `sim`."""
    monkeypatch.setattr("gazelet_firmware.device.trackers.build_tracker", build_tracker)
    for name in ("train", "replay"):
        monkeypatch.setitem(sys.modules, f"gazelet.training.{name}", sys.modules[__name__])
    source = SimpleNamespace(from_seed=lambda seed, live: person_camera(live))
    monkeypatch.setitem(sys.modules, "gazelet.sources.simulated", SimpleNamespace(SimulatedSource=source))


def profile_for(method="strip", **model):
    return Profile(method, SCREEN, model_for(method, **model))


def picture_for(gaze):
    return np.frombuffer(pixels_for(gaze), np.uint8).reshape(HEIGHT, WIDTH)


def write_recording(folder, gazes, frames_each=3, screen=(640, 480)):
    """The person looks straight at each target."""
    (folder / "frames").mkdir(parents=True)
    description = {"screen": {"width_px": screen[0], "height_px": screen[1]}}
    (folder / "recording.json").write_text(json.dumps(description))
    lines = ["file,time_s,target_x,target_y"]
    for index, gaze in enumerate(gaze for gaze in gazes for _ in range(frames_each)):
        write_picture(folder / f"frames/{index}.png", picture_for(gaze))
        target = f"{gaze[0] * screen[0]},{gaze[1] * screen[1]}" if gaze else ","
        lines.append(f"frames/{index}.png,{index / 10},{target}")
    (folder / "frames.csv").write_text("\n".join(lines) + "\n")
    return folder


def train(sample_set, eyes="auto"):
    used = [sample for sample in sample_set.samples if sample.observation]
    targets = {(sample.target_x, sample.target_y) for sample in used}
    if len(targets) < 4:
        raise GazeletError(f"Only {len(targets)} targets were seen.")
    screen = (sample_set.screen.width_px, sample_set.screen.height_px)
    model = _shifted(model_for(sample_set.method, screen=screen), used)
    return Training(
        model, len(used), {"no eye": len(sample_set.samples) - len(used)}, len(targets), 1, 0, (), ()
    )


def _shifted(model, samples):
    old = FakeModel(model)
    pairs = [(sample, old.gaze(sample.observation)) for sample in samples if sample.observation]
    x = old.shift[0] + median(sample.target_x - gaze[0] for sample, gaze in pairs)
    y = old.shift[1] + median(sample.target_y - gaze[1] for sample, gaze in pairs)
    return model_for(old.method, (x, y), (old.screen_width_px, old.screen_height_px))


def gaze_of(model, observations, times_s=None):
    return [FakeModel(model).gaze(observation) if observation else None for observation in observations]


def write_picture(path, picture):
    """On Windows, OpenCV cannot itself open a path with an accent in it."""
    path.write_bytes(cv2.imencode(path.suffix, picture)[1])
