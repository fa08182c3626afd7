"""Bare-faced simulated people for the published markerless method."""

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.rig import Rig
from support.simulated import unblinking


def bare_camera(seed, frame_rate=30.0, **rig):
    rig = {"frame_width": 320, "frame_height": 240, "colour": True, "strip": "absent"} | rig
    camera = SimulatedCamera(unblinking(seed), Rig(**rig), frame_rate=frame_rate)
    camera.look_at(320, 200)
    return camera
