"""The way back by eye, with rendered people in front of the real tracker."""

from contextlib import contextmanager

import pytest

import gazelet
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import WIDE_SCREEN, Light, Rig
from gazelet.sources.simulated import SimulatedSource
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile
from support.calibrated import calibrated
from support.eye_user import EyeUser
from support.simulated import knock

RIG = Rig(screen=WIDE_SCREEN, distance_mm=550, strip_sagitta_mm=1)


@contextmanager
def pointing(motion="still", seed=0):
    calibration, path = calibrated(seed, rig=RIG, motion=motion), profile_store.path_of("ada")
    notes = {"head_movement": motion == "free"}
    profile_store.save(path, Profile("strip", WIDE_SCREEN, calibration.training.model, notes=notes), ())
    camera = calibration.camera(motion, frame_rate=10)
    with gazelet.connect(SimulatedSource(camera, live=False), profile=path) as client:
        user = EyeUser(client, camera, path)
        assert user.hit_a_button() < 10
        yield user, camera


KNOCKS = {
    "30 mm aside": {"mm": (30, 0, 0)},
    "30 mm down": {"mm": (0, 30, 0)},
    "5 degrees aside": {"degrees": (5, 0)},
    "5 degrees down": {"degrees": (0, -5)},
}


@pytest.mark.parametrize("how", KNOCKS)
def test_a_knocked_camera_is_recovered_from_by_eye_in_under_20_seconds(how):
    with pointing() as (user, camera):
        knock(camera, **KNOCKS[how])
        taken_s = user.hit_a_button()
        print(f"{how}: a hit after {taken_s:.1f} s, {user.endings}")
        assert taken_s < 20


MISHAPS = {
    "a 3 mm slip": lambda camera: camera.slip(3),
    "a 7 mm slip": lambda camera: camera.slip(7),
    "the chin 12 degrees down": lambda camera: camera.reseat(HeadPose(pitch_deg=-12)),
    "another seat": lambda camera: camera.reseat(HeadPose(right_mm=30, back_mm=50, yaw_deg=-5)),
    "a dim side lamp": lambda camera: camera.relight(Light(level=0.4, azimuth_deg=60)),
    "tired lids": lambda camera: setattr(camera, "tired_lids_mm", 2.0),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_paused_and_then_a_mishap_the_person_is_clicking_again_within_a_minute(mishap):
    with pointing() as (user, camera):
        user.pause()
        assert user.controller.pointer.paused
        MISHAPS[mishap](camera)
        taken_s = user.hit_a_button(90)
        print(f"{mishap}: a hit after {taken_s:.1f} s, {user.endings}")
        assert taken_s < 60


@pytest.mark.parametrize("mishap", ["a 7 mm slip", "the chin 12 degrees down", "tired lids"])
def test_shut_eyes_are_known_after_a_mishap(mishap):
    with pointing() as (user, camera):
        MISHAPS[mishap](camera)
        user.look((960, 540), 1)
        camera.shut_eyes(3)
        user.look(None, 4)
        assert user.endings
