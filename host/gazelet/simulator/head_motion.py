"""Where the head is at each moment."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gazelet.errors import GazeletError
from gazelet.simulator.geometry import Placement, Vectors, rotation
from gazelet.simulator.rig import Rig


@dataclass(frozen=True)
class HeadPose:
    """The point between the eyeballs, from its resting place, and the head's turn. Right is the person's."""

    right_mm: float = 0.0
    down_mm: float = 0.0
    back_mm: float = 0.0
    yaw_deg: float = 0.0  # to the right
    pitch_deg: float = 0.0  # up
    roll_deg: float = 0.0  # the crown to the right

    def in_room(self, rig: Rig) -> Placement:
        origin = rig.seat + np.array([-self.right_mm, self.down_mm, self.back_mm])
        return Placement(rotation(self.yaw_deg, self.pitch_deg, self.roll_deg), origin)


HeadMotion = Literal["still", "free"] | HeadPose | Callable[[float], HeadPose]

# One entry for each field of HeadPose. No two periods are near a simple ratio, so poses don't repeat.
PERIODS_S = np.array([8.3, 6.1, 13.7, 7.1, 4.7, 10.3])
SWAY = np.array([1.5, 1.0, 2.0, 0.5, 0.4, 0.3])
FREE_TURN_DEG = (15.0, 10.0, 7.0)
FREE_DEPTH_SHARE = 110 / 490
FOLLOW_SHARE = 0.15  # of the angle to the gaze point
FOLLOW_LAG_S = 0.4
CHANGE_S = 1.0
LEAVE_S = 0.5
HEAD_REACH_MM = 88.0  # the strip's ends, the mark and the mouth lie within this of the eyes


class HeadMover:
    def __init__(self, rig: Rig, random: np.random.Generator) -> None:
        self.present = True
        self.posture = HeadPose()
        self._rig = rig
        self._motion: HeadMotion = "still"
        self._phases = random.uniform(0, math.tau, (2, 6))
        self._rates = math.tau / PERIODS_S * random.uniform(0.95, 1.05, 6)
        self._following_deg = np.zeros(2)
        self._last: Vectors | None = None
        self._changed_from: Vectors | None = None
        self._since_change_s = 0.0
        self._gone = 0.0

    @property
    def motion(self) -> HeadMotion:
        return self._motion

    @motion.setter
    def motion(self, motion: HeadMotion) -> None:
        if not (motion in ("still", "free") or isinstance(motion, HeadPose) or callable(motion)):
            raise GazeletError(
                f"There is no head motion {motion!r}. Use 'still', 'free', a HeadPose or a function of time."
            )
        if motion != self._motion:
            self._motion, self._changed_from, self._since_change_s = motion, self._last, 0.0

    @property
    def gone(self) -> bool:
        return self._gone >= 1

    def advance(self, time_s: float, step_s: float, gaze: Vectors) -> HeadPose:
        self._since_change_s += step_s
        if isinstance(self._motion, str):
            pose = self._free(time_s, step_s, gaze) if self._motion == "free" else SWAY * self._waves(time_s)
            pose += list(vars(self.posture).values())
            if self._changed_from is not None:
                pose += (self._changed_from - pose) * (1 - _ease(self._since_change_s / CHANGE_S))
        else:
            scripted = self._motion if isinstance(self._motion, HeadPose) else self._motion(time_s)
            pose = np.array(list(vars(scripted).values()), np.float64)
        leaving = 1.0 if self._last is None else step_s / LEAVE_S
        self._gone = min(max(self._gone + (-leaving if self.present else leaving), 0.0), 1.0)
        self._last = pose.copy()
        lens = self._rig.lens
        pose[0] += _ease(self._gone) * (350 + (self._rig.distance_mm + 250) * lens.width / 2 / lens.focal_px)
        return HeadPose(*pose.tolist())

    def _waves(self, time_s: float) -> Vectors:
        """Six smooth curves, each of which swings from -1 to 1 at a wandering pace."""
        angles = self._rates * time_s
        return np.asarray(np.sin(angles + self._phases[0] + 0.6 * np.sin(0.382 * angles + self._phases[1])))

    def _free(self, time_s: float, step_s: float, gaze: Vectors) -> Vectors:
        rig, waves = self._rig, self._waves(time_s)
        toward_deg = np.degrees(np.arctan2((rig.seat - gaze)[:2], rig.distance_mm))
        self._following_deg += (FOLLOW_SHARE * toward_deg - self._following_deg) * -math.expm1(
            -step_s / FOLLOW_LAG_S
        )
        turn = waves[3:] * FREE_TURN_DEG
        turn[:2] += self._following_deg * (1 - waves[3:5] ** 2)

        # Leaning along the camera's axis leaves the most room to move across it.
        lean = (rig.seat - rig.camera.origin) * FREE_DEPTH_SHARE * waves[2]
        strip_distance_mm = rig.distance_mm + self.posture.back_mm + lean[2] - 30
        half_view_mm = (
            np.array([rig.frame_width, rig.frame_height]) / 2 / rig.lens.focal_px * strip_distance_mm
        )
        room_mm = half_view_mm - HEAD_REACH_MM - np.abs([self.posture.right_mm, self.posture.down_mm])
        across = 0.8 * np.clip(room_mm, 0, (90, 45)) * waves[:2]
        return np.array([across[0] - lean[0], across[1] + lean[1], lean[2], *turn])


def _ease(share: float) -> float:
    share = min(share, 1.0)
    return share * share * (3 - 2 * share)
