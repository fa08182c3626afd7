"""The method as published."""

import numpy as np

from gazelet.simulator.rig import Rig
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.reading import UNCALIBRATED
from support.calibrated import FRESH, calibrated, error_deg, pupils_of, read_still, tracked_share, watch
from support.simulated import posed_camera, unblinking

# The paper's windows reach 100 px from the target, which is 7 degrees.
WIDEST_WINDOW_DEG = 7.0


def test_the_published_steps_land_on_the_iris():
    on_iris = []
    for seed in range(8):
        camera = posed_camera(unblinking(seed), strip="flat")
        reading = read_still(camera.image, "strip-classic")
        iris_px = camera.person.eyes.iris_radius_mm * 900 / 490
        misses_px = np.hypot(*(pupils_of(reading) - camera.truth.pupils).T)
        on_iris.append(reading.state == UNCALIBRATED and misses_px.max() < iris_px)
    assert sum(on_iris) >= 7


def test_twelve_inputs_and_25_units_follow_a_still_head():
    calibration = calibrated(1, "strip-classic", Rig(strip="flat"), "still")
    (program,) = Model.from_bytes(calibration.training.model).networks
    assert list(program[:3]) == [2, 12, 25]
    assert calibration.training.quantization_px < 0.5
    moments = watch(calibration.camera("still"), calibration.tracker(), FRESH)
    assert error_deg(moments) < WIDEST_WINDOW_DEG
    assert tracked_share(moments) > 0.8
