"""Simulated people who keep still, for tests that compare pictures."""

import math
from dataclasses import replace

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.geometry import rotation
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig


def unblinking(seed, **changes):
    return replace(Person.from_seed(seed), blink_interval_s=math.inf, **changes)


def posed_camera(person, pose=None, target=(320, 142), **rig):
    """One second after a target appeared, with the head held in a pose and no noise."""
    camera = SimulatedCamera(person, Rig(noise=0, **rig))
    camera.head_motion = pose or HeadPose()
    camera.look_at(*target)
    camera.render(1.0)
    return camera


def covered(camera, *sides):
    """The last picture, with a pale pad over each of these eyes."""
    picture = camera.image.copy()
    reach = round(0.3 * math.dist(*camera.truth.pupils))
    for side in sides:
        x, y = map(round, camera.truth.pupils[side])
        picture[y - reach // 2 : y + reach, x - reach : x + reach] = 170
    return picture


def knock(camera, mm=(0, 0, 0), degrees=(0, 0)):
    """Moves and turns the camera, which no longer points at the seat."""
    rig = replace(camera.rig)
    vars(rig)["camera"] = camera.rig.camera.child(mm, rotation(*degrees))
    camera.rig = rig
