"""The real tracker behind the real crop logic, on a simulated sensor."""

import sys

import cv2
import numpy as np

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Rig
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet.training.train import train
from gazelet_firmware.boards.pi.camera import PiCamera
from gazelet_firmware.device.interfaces import MemoryStore
from gazelet_firmware.device.settings import Settings
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.reading import TRACKING
from gazelet_firmware.tracking.tracker import Tracker
from support.film import FRESH, GRID
from support.pi_camera import MODULE_3, Sensor
from support.simulated import unblinking

# A Camera Module 3 in its fast mode, whose pixels are two of the sensor's.
RIG = Rig(frame_width=1536, frame_height=864, focal_px=4.74 / 2.8e-3, distance_mm=650, distortion=0)
LEFT, TOP = MODULE_3[0]["crop_limits"][:2]


def test_a_crop_that_pans_and_zooms_leaves_the_gaze_where_it_was(monkeypatch):
    person = SimulatedCamera(unblinking(1, glance_interval_s=np.inf), RIG)
    person.head_motion = HeadPose()
    person.read()

    def expose(controls):
        left, top, width, height = controls["ScalerCrop"]
        x, y = (left - LEFT) // 2, (top - TOP) // 2
        part = person.image[y : y + height // 2, x : x + width // 2]
        return cv2.resize(part, (640, 480), interpolation=cv2.INTER_AREA)

    sensor = Sensor(expose, lambda: round(person.truth.time_s * 1e9))
    for name, module in sensor.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    camera, tracker = PiCamera(), Tracker("strip")
    camera.configure(Settings(MemoryStore()).values)

    def look_at(x, y):
        person.look_at(640 * x, 480 * y)
        for _ in range(25):
            person.advance(person.truth.time_s + 1 / 30)
        person.read()

    samples = []
    for x, y in GRID:
        look_at(x, y)
        for _ in range(10):
            person.advance(person.truth.time_s + 0.1)
            frame = camera.read(1)
            camera.aim(frame, tracker.process(frame), follow=True)
            samples.append(TrainingSample(person.truth.time_s, 640 * x, 480 * y, tracker.observation()))
    tracker = Tracker("strip", Model.from_bytes(train(SampleSet("strip", RIG.screen, tuple(samples))).model))

    opened = sensor.cameras[0]
    left, top, width, height = close = opened.controls["ScalerCrop"]
    assert width < 1800
    crops = [close, (left - 160, top + 100, width, height), (left + 160, top - 100, width, height)]
    shifts_px = []
    for place in FRESH:
        look_at(*place)
        gazes = []
        for crop in [*crops, (1152, 432, 2304, 1728)]:
            opened.set_controls({"ScalerCrop": crop})
            readings = [tracker.process(camera.read(1)) for _ in range(5)]
            assert [reading.state for reading in readings] == [TRACKING] * 5
            gazes.append((readings[-1].raw_x, readings[-1].raw_y))
        shifts_px.append(np.hypot(*(np.array(gazes[1:]) - gazes[0]).T))
    assert np.mean(shifts_px, axis=0).max() < 9  # half a degree
