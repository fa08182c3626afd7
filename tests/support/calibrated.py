"""Simulated people in front of the firmware's tracker. Calibrations are made once and shared."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from gazelet.calibration.plans import calibration_plan, plan_of, validation_plan
from gazelet.records.frames import to_frame
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from gazelet.simulator.truth import Truth
from gazelet.training.samples import SampleSet, Training, TrainingSample
from gazelet.training.train import train
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.reading import TRACKING, Reading
from gazelet_firmware.tracking.tracker import Tracker

RIG = Rig(strip_sagitta_mm=1.5)
FRAME_RATE = 6.0  # Drawing is most of the tests' time, and faster frames are near copies.
STANDARD = calibration_plan("standard")
FRESH = validation_plan(step.place for step in STANDARD.steps)
WORST_PERSON_DEG = 1.5


class Moment(NamedTuple):
    truth: Truth
    reading: Reading
    sample: TrainingSample
    elapsed_s: float


class Calibration(NamedTuple):
    person: Person
    rig: Rig
    moments: list[Moment]
    sample_set: SampleSet
    training: Training

    def tracker(self, model=None):
        return Tracker(self.sample_set.method, Model.from_bytes(model or self.training.model))

    def camera(self, motion="free", frame_rate=FRAME_RATE, **changes):
        """The same person, moving differently."""
        return make_camera(replace(self.person, **changes), self.rig, motion, frame_rate, seed=1)


def make_camera(person, rig, motion, frame_rate=FRAME_RATE, seed=0):
    camera = SimulatedCamera(person, rig, frame_rate=frame_rate, seed=seed)
    camera.head_motion = motion
    camera.advance(0.0)
    return camera


def watch(camera, tracker, plan):
    moments, screen = [], camera.rig.screen
    for step in plan.steps:
        for index in range(round(step.duration_s * camera.frame_rate)):
            x, y = step.place_at(index / camera.frame_rate)
            target = (x * screen.width_px, y * screen.height_px)
            if step.end or not index:
                camera.look_at(*target)
            reading = tracker.process(camera.read())
            sample = TrainingSample(camera.truth.time_s, *target, tracker.observation())
            moments.append(Moment(camera.truth, reading, sample, (index + 1) / camera.frame_rate))
    return moments


def stare(camera, tracker, duration_s, place=(0.5, 0.5)):
    return watch(camera, tracker, plan_of([place], duration_s))


def samples_of(moments):
    return tuple(moment.sample for moment in moments)


def calibrated(seed=0, method="strip", rig=RIG, motion="free", plan=STANDARD, rate=FRAME_RATE, **changes):
    return _calibrate(replace(Person.from_seed(seed), **changes), method, rig, motion, plan, rate)


@cache
def _calibrate(person, method, rig, motion, plan, rate):
    moments = watch(make_camera(person, rig, motion, rate), Tracker(method), plan)
    sample_set = SampleSet(method, rig.screen, samples_of(moments))
    return Calibration(person, rig, moments, sample_set, train(sample_set))


def settled(moments):
    return [moment for moment in moments if moment.elapsed_s > 0.6 and not moment.truth.blink]


def tracked_share(moments):
    return np.mean([moment.reading.state == TRACKING for moment in settled(moments)])


def error_deg(moments):
    tracked = [moment for moment in settled(moments) if moment.reading.state == TRACKING]
    assert tracked
    return np.mean(
        [truth.angle_deg(truth.gaze_px, (reading.raw_x, reading.raw_y)) for truth, reading, *_ in tracked]
    )


def read_still(picture, method="strip", focal_px=900):
    return Tracker(method).process(to_frame(picture, 0, focal_px))


def pupils_of(reading):
    return np.array([(reading.left_x, reading.left_y), (reading.right_x, reading.right_y)])


def corners_of(reading):
    return np.reshape(reading.outline, (-1, 2))
