"""A camera that films a simulated person."""

import math
import threading

import numpy as np

from gazelet.errors import GazeletError
from gazelet.records.frames import Image, to_frame
from gazelet.simulator.eye_motion import Blinks, Gaze
from gazelet.simulator.eye_pose import pose_eye
from gazelet.simulator.eyewear import spectacle_pieces, strip_pieces
from gazelet.simulator.geometry import Point
from gazelet.simulator.head_motion import HeadMotion, Neck
from gazelet.simulator.people import SIDES, Person
from gazelet.simulator.renderer import Renderer, Scene
from gazelet.simulator.rig import Rig
from gazelet.simulator.sensor import Sensor
from gazelet.simulator.truth import Truth
from gazelet_firmware.imaging.frame import Frame

USUAL_RIG = Rig()


class SimulatedCamera:
    """The same person, rig, seed and calls give the same frames.

    One thread takes frames; any thread may direct the person. "Now" is the time of the last frame.
    """

    def __init__(
        self, person: Person, rig: Rig = USUAL_RIG, *, frame_rate: float = 30.0, seed: int = 0
    ) -> None:
        if not 0 < frame_rate < math.inf:
            raise GazeletError(f"The frame rate is {frame_rate}. Give a positive number of frames a second.")
        self.person, self.rig, self.frame_rate = person, rig, frame_rate
        gaze, blinks, neck, room, noise = np.random.default_rng([person.seed, 3, seed]).spawn(5)
        self._gaze, self._blinks, self._neck = (
            Gaze(person, rig, gaze),
            Blinks(person, blinks),
            Neck(rig, neck),
        )
        self._renderer, self._sensor = Renderer(person, rig, room), Sensor(rig, noise)
        self._lock = threading.RLock()
        self._target_px: Point | None = None
        self._slip_mm = 0.0
        self._truth: Truth | None = None
        self._image: Image | None = None

    @property
    def truth(self) -> Truth:
        """Of the last frame."""
        if self._truth is None:
            raise GazeletError("The simulated camera has taken no frame yet. Call read() first.")
        return self._truth

    @property
    def image(self) -> Image:
        """The last frame as an array, grey (H, W) or RGB (H, W, 3)."""
        if self._image is None:
            raise GazeletError("The simulated camera has drawn no frame yet. Call read() first.")
        return self._image

    @property
    def head_motion(self) -> HeadMotion:
        return self._neck.motion

    @head_motion.setter
    def head_motion(self, motion: HeadMotion) -> None:
        with self._lock:
            self._neck.motion = motion

    def look_at(self, x_px: float, y_px: float) -> None:
        """Show a target now. A jump draws a saccade after a reaction time; small steps are pursued."""
        if not (math.isfinite(x_px) and math.isfinite(y_px)):
            raise GazeletError(f"The target ({x_px}, {y_px}) is not a place. Give finite screen pixels.")
        with self._lock:
            self._target_px = (float(x_px), float(y_px))
            self._gaze.show(self.rig.to_room(x_px, y_px), self._now_s())

    def look_around(self) -> None:
        """Take the target away."""
        with self._lock:
            self._target_px = None
            self._gaze.show(None, self._now_s())

    def shut_eyes(self, duration_s: float) -> None:
        with self._lock:
            self._blinks.shut(self._now_s(), duration_s)

    def slip(self, mm: float) -> None:
        """Slide the strip and the spectacles this much further down the nose."""
        with self._lock:
            self._slip_mm += mm

    def leave(self) -> None:
        """Move out of view, which takes half a second."""
        self._neck.present = False

    def come_back(self) -> None:
        self._neck.present = True

    def read(self) -> Frame:
        """The next frame in simulated time, which starts at zero."""
        return self.render(0.0 if self._truth is None else self._truth.time_s + 1 / self.frame_rate)

    def render(self, time_s: float) -> Frame:
        truth = self.advance(time_s)
        self._image = self._sensor.expose(self._renderer.draw(truth.scene if truth.present else None))
        focal_px = self.rig.lens.focal_px if self.rig.known_optics else None
        return to_frame(self._image, round(time_s * 1e9), focal_px)

    def advance(self, time_s: float) -> Truth:
        """Move on to this time without drawing."""
        person, rig = self.person, self.rig
        with self._lock:
            step_s = time_s - self._now_s()
            if not 0 <= step_s < math.inf:
                raise GazeletError(f"Simulated time is {self._now_s()} s and cannot go to {time_s} s.")
            regard = self._gaze.advance(time_s, step_s)
            closure = self._blinks.advance(time_s)
            pose = self._neck.advance(time_s, step_s, regard)
            room, in_room = rig.camera.inverse(), pose.in_room(rig)
            head = room.child(in_room.origin, in_room.axes)
            left, right = (
                pose_eye(person, side, head, room.to_parent(regard), closure, self._gaze.lid_offset_mm)
                for side in SIDES
            )
            unrest = 0.05 * math.sin(1.3 * time_s) + 0.03 * math.sin(3.1 * time_s)
            scene = Scene(
                head,
                (left, right),
                person.eyes.pupil_radius_mm * (1 + unrest) * max(rig.light.level, 0.1) ** -0.15,
                strip_pieces(person, rig, head, self._slip_mm),
                spectacle_pieces(person, head, self._slip_mm),
            )
            self._truth = Truth(
                time_s=time_s,
                gaze_px=rig.to_screen_px(regard),
                target_px=self._target_px,
                in_saccade=self._gaze.in_saccade,
                glancing=self._gaze.glancing,
                closure=closure,
                present=not self._neck.gone,
                head_pose=pose,
                scene=scene,
                person=person,
                rig=rig,
            )
            return self._truth

    def _now_s(self) -> float:
        return 0.0 if self._truth is None else self._truth.time_s
