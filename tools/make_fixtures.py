"""Store one simulated person's profiles, recordings and gaze log, for every later release to open.

    python -m tools.make_fixtures tests/fixtures/NAME

Run it whenever a format's version rises, into a new folder. Folders of released versions never change.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2

import gazelet
from gazelet.calibration.display import CalibrationDisplay
from gazelet.calibration.learning import add_session, learn
from gazelet.calibration.plans import calibration_plan
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from gazelet.sources.simulated import SimulatedSource
from gazelet.storage.profile import save_profile
from gazelet.storage.recording import RecordingWriter
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.method_table import METHODS, wears_strip

TARGETS = ((200.0, 150.0), (470.0, 180.0), (300.0, 350.0))
KEPT_SAMPLES = 6
PERSON = replace(Person.from_seed(0), blink_interval_s=1e9, glance_interval_s=1e9)


def rig_for(method: str) -> Rig:
    return Rig(strip="marked" if wears_strip(method) else "absent")


def store_profile(folder: Path, method: str) -> None:
    """With a few of its samples; those samples as a recording of observations; and, once, a gaze log."""
    rig = rig_for(method)
    source = SimulatedSource(SimulatedCamera(PERSON, rig, frame_rate=10), live=False)
    with gazelet.connect(source, method=method) as client:
        looks = CalibrationDisplay(client, rig.screen).show(
            calibration_plan("standard", head_movement=False), rig.screen
        )
        sample_set = add_session(SampleSet(method, rig.screen, ()), looks)
        learned = learn(sample_set)
        kept = slice(None, None, -len(learned.samples) // KEPT_SAMPLES)
        save_profile(folder / f"{method}.gazelet", learned.profile, learned.samples[kept][::-1])
        writer = RecordingWriter(folder / f"{method}-observations", rig.screen, None, method)
        for sample in sample_set.samples[kept][1::-1]:
            writer.add(sample.observation, sample.time_s, (sample.target_x, sample.target_y))
        if method == METHODS[0]:
            client.install(learned.profile)
            with client.log(folder / "gaze.csv", rig.screen, None):
                client.mark("trial 1")
                list(zip(range(30), client.samples(), strict=False))


def store_pictures(folder: Path, method: str) -> None:
    rig = rig_for(method)
    camera = SimulatedCamera(PERSON, rig, seed=1)
    writer = RecordingWriter(folder / f"{method}-pictures", rig.screen, None)
    for time_s, target in enumerate(TARGETS, 1):
        camera.look_at(*target)
        camera.render(time_s)
        picture = cv2.imencode(".jpg", camera.image, (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
        writer.add(picture.tobytes(), time_s, target, rig.lens.focal_px)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True)
    for method in METHODS:
        store_profile(folder, method)
    for method in ("strip", "face"):
        store_pictures(folder, method)


if __name__ == "__main__":
    main()
