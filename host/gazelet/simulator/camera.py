"""A camera that films a simulated person."""

import math
import threading
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from gazelet.errors import GazeletError
from gazelet.records.frames import Image, to_frame
from gazelet.simulator.expression import NEUTRAL, Expression, FaceMotion, Talking
from gazelet.simulator.eye_motion import Blinks, Gaze
from gazelet.simulator.eye_pose import pose_eye
from gazelet.simulator.eyewear import displaced, spectacle_lenses, spectacle_pieces, strip_pieces
from gazelet.simulator.geometry import Point
from gazelet.simulator.head_motion import HeadMotion, HeadMover, HeadPose
from gazelet.simulator.people import SIDES, Person
from gazelet.simulator.renderer import Renderer, Scene
from gazelet.simulator.rig import Light, Rig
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
        self.expression: FaceMotion = NEUTRAL
        self.tired_lids_mm = 0.0  # how much lower the upper lids hang
        self.pupil_scale = 1.0  # on top of the pupils' response to the light
        self.eyewear_offset = HeadPose()  # of the strip and spectacles together, from their usual place
        gaze, blinks, head, room, noise, talk = np.random.default_rng([person.seed, 3, seed]).spawn(6)
        self._gaze, self._blinks = Gaze(person, rig, gaze), Blinks(person, blinks)
        self._head, self._talking = HeadMover(rig, head), Talking(talk)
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
        return self._head.motion

    @head_motion.setter
    def head_motion(self, motion: HeadMotion) -> None:
        with self._lock:
            self._head.motion = motion

    def reseat(self, posture: HeadPose) -> None:
        """From now on a still or free head moves about this pose."""
        with self._lock:
            self._head.posture = posture

    def relight(self, light: Light) -> None:
        with self._lock:
            self.rig = replace(self.rig, light=light)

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
        self._head.present = False

    def come_back(self) -> None:
        self._head.present = True

    def read(self) -> Frame:
        """The next frame in simulated time, which starts at zero."""
        return self.render(0.0 if self._truth is None else self._truth.time_s + 1 / self.frame_rate)

    def render(self, time_s: float) -> Frame:
        truth = self.advance(time_s)
        self._image = self._sensor.expose(
            self._renderer.draw(truth.scene if truth.present else None), truth.scene.light
        )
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
            pose = self._head.advance(time_s, step_s, regard)
            room, in_room = rig.camera.inverse(), pose.in_room(rig)
            head = room.child(in_room.origin, in_room.axes)
            worn = displaced(head, self.eyewear_offset)
            lenses = spectacle_lenses(person, worn, self._slip_mm)
            expression = self._expression_at(time_s)
            (upper_mm, lower_mm), scatter_mm = expression.lid_drops_mm, self._gaze.lid_offset_mm
            lid_drops_mm = upper_mm + self.tired_lids_mm + scatter_mm, lower_mm + 0.3 * scatter_mm
            left, right = (
                pose_eye(person, side, head, room.to_parent(regard), closure, lid_drops_mm, lens)
                for side, lens in zip_longest(SIDES, lenses)
            )
            hippus = 0.05 * math.sin(1.3 * time_s) + 0.03 * math.sin(3.1 * time_s)
            pupil_mm = person.eyes.pupil_radius_mm * (1 + hippus) * max(rig.light.level, 0.1) ** -0.15
            scene = Scene(
                head,
                (left, right),
                self.pupil_scale * pupil_mm,
                strip_pieces(person, rig, worn, self._slip_mm),
                spectacle_pieces(person, worn, self._slip_mm),
                lenses,
                expression,
                rig.light,
            )
            self._truth = Truth(
                time_s=time_s,
                gaze_px=rig.to_screen_px(regard),
                target_px=self._target_px,
                in_saccade=self._gaze.in_saccade,
                glancing=self._gaze.glancing,
                closure=closure,
                present=not self._head.gone,
                head_pose=pose,
                scene=scene,
                person=person,
                rig=rig,
            )
            return self._truth

    def _expression_at(self, time_s: float) -> Expression:
        motion = self._talking.at if self.expression == "talking" else self.expression
        if isinstance(motion, Expression):
            return motion
        if not callable(motion):
            raise GazeletError(
                f"There is no expression {motion!r}. Use 'talking', an Expression or a function of time."
            )
        return motion(time_s)

    def _now_s(self) -> float:
        return 0.0 if self._truth is None else self._truth.time_s
