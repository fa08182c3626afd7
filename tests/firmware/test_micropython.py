"""Both strip methods, from source, on the real interpreter: every field of every state."""

import json
import os
import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest

import gazelet_firmware
from gazelet.simulator.head_motion import HeadPose
from gazelet_firmware.formats.reading import BLINK, EYES_LOST, NO_HEAD, TRACKING, UNCALIBRATED
from support import readings
from support.calibrated import calibrated
from support.rig import RIG, require_root_folder
from support.simulated import covered, posed_camera
from support.tools import missing, require


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    calibration, folder = calibrated(), tmp_path_factory.mktemp("film")
    camera = calibration.camera()
    pictures = [camera.image.copy() for _ in range(12) if camera.read()]
    pictures += [covered(camera, 0), covered(camera, 0, 1), np.roll(camera.image, 150, axis=1)]
    camera.shut_eyes(1)
    pictures += [camera.image.copy() for _ in range(2) if camera.read()]
    pictures.append(np.random.default_rng(0).integers(0, 256, (480, 640), np.uint8))
    lying = [HeadPose(roll_deg=degrees) for degrees in (80, 84, 175)]
    for pose in (HeadPose(roll_deg=20, back_mm=300), HeadPose(yaw_deg=-15, back_mm=-170), *lying):
        pictures.append(posed_camera(calibration.person, pose, strip="flat", blinds=True).image)
    (folder / "film").write_bytes(np.array(pictures).tobytes())
    (folder / "model").write_bytes(calibration.training.model)
    return folder


def readings_on(interpreter, words):
    printed = subprocess.check_output(
        [interpreter, "-X", "heapsize=8M", readings.__file__, *words],
        env=os.environ | {"MICROPYPATH": str(Path(gazelet_firmware.__file__).parents[1])},
    )
    return map(json.loads, printed.splitlines())


@pytest.mark.parametrize(
    ("method", "files", "states"),
    [
        ("strip", ["film", "model"], {TRACKING, BLINK, EYES_LOST, NO_HEAD}),
        ("strip-classic", ["film"], {UNCALIBRATED, EYES_LOST, NO_HEAD}),
    ],
)
def test_micropython_gives_the_same_readings(film, method, files, states):
    if platform.machine() != "x86_64":
        missing("an x86-64 machine, where MicroPython has a viper compiler")
    words = [method, *(str(film / name) for name in files)]
    here = list(readings.readings(*words))
    assert states <= {told.get("state 0", NO_HEAD) for told in here}
    for there, told in zip(readings_on(require("micropython"), words), here, strict=True):
        assert there == pytest.approx(told, abs=1e-6)


@pytest.mark.parametrize(("method", "files"), [("strip", ["film", "model"]), ("strip-classic", ["film"])])
def test_32_bit_words_and_single_precision_move_the_gaze_under_a_tenth_of_a_degree(film, method, files):
    require_root_folder("micropython")
    words = [method, *(str(film / name) for name in files)]
    truth, gaps_deg = posed_camera(calibrated().person).truth, []
    for there, here in zip(
        readings_on(RIG / "micropython-32", words), readings.readings(*words), strict=True
    ):
        assert there.keys() == here.keys()
        assert there.get("state 0") == here.get("state 0")
        for name in ("left_x 0", "left_y 0", "right_x 0", "right_y 0"):
            assert there.get(name) == pytest.approx(here.get(name), abs=0.25)
        if here.get("state 0") == TRACKING:
            gaps_deg.append(truth.angle_deg(*((each["raw_x 0"], each["raw_y 0"]) for each in (there, here))))
    if "model" in files:
        # One grey level's rounding in a crop moves the gaze as noise does.
        assert np.mean(gaps_deg) < 0.1
        assert max(gaps_deg) < 0.3
