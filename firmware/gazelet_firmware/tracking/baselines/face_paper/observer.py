"""From a frame to an observation of a bare face, as Stiefelhagen, Yang and Waibel published it."""

import cmath
import math
from array import array
from collections.abc import Iterator

from ....formats import head_pose, observation
from ....formats.head_pose import XX, YX, ZX
from ....formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM, Observation
from ....formats.parameters import FOCAL_PX
from ....formats.reading import BLINK, EYES_LOST
from ....imaging.frame import Frame
from ....imaging.patch import LOG_LUT, Patch
from ....kernels.buffers import floats
from ...stages import Detection, Observer
from .lower_face import LowerFaceFinder
from .pose import LIP_CORNERS, NOSTRILS, PUPILS, Pose, fit_pose
from .pupils import REACH_X_MM, REACH_Y_MM, Pupil, PupilFinder
from .skin import Box, SkinModel
from .view import FaceView, flatten

# The head in an observation's numbers: its turn, then x and y of both nostrils and both lip corners.
YAW, PITCH, LOWER_POINTS = observation.HEAD, observation.HEAD + 1, observation.HEAD + 2

_FACE = (25j, 140.0, 180.0)  # its middle, width and height in mm
_IN_SKIN, _IN_PICTURE = (0.22, 0.65), (0.09, 0.42)  # the pupils' spacing, as shares of that width
_EYE_LEVEL = 1.15  # The eyes are no further below the top of the skin than this many of its widths.
_RETRY_FRAMES = 15  # frames in which a face is followed by its nose and mouth alone
_BLINK_FRAMES = 8  # After them, shut eyes may be a mistake, and open ones are searched for.
_RESTING_FRAMES = 4  # Once a face is long gone, one frame in so many is searched.
# Logits: the cap on an eye's, a nostril's or lip corner's, and the sum that a new face needs.
_EYE_LOGIT, _POINT_LOGIT, _NEW_FACE_LOGIT = 6.5, 3.0, 18.0
_PUPIL_MM, _LID_DROP_MM = 1.25, 1.0  # Half a blink would otherwise pass for a glance down.
_LID_ADAPTATION = 0.1  # a frame
_MOMENTUM = 0.7
_WIDEST_STRETCH = 0.18  # of the pupils' spacing, from one frame to the next
_STEEPEST_ROLL = math.radians(40)


class ClassicFaceObserver(Observer):
    """It needs both eyes, whichever are asked for."""

    def __init__(self) -> None:
        self.skin = SkinModel()
        self._pupils = PupilFinder()
        self._lower_face = LowerFaceFinder()
        self._crops = [Patch(CROP_COLUMNS, CROP_ROWS, LOG_LUT) for _ in range(2)]
        self.observation = Observation.blank([picture.pixels for picture in self._crops])
        self.shut = [False, False]
        self.reset()

    def reset(self) -> None:
        self.skin.reset()
        self._pose: Pose | None = None
        self._velocity = 0j  # pixels a frame
        self._unseen_frames = 0
        self._usual_lid_mm = 0.0  # above the pupils' centres

    def observe(self, frame: Frame, eyes: str) -> Detection:
        self._pupils.aim(frame)
        self.shut[:] = False, False
        pupils = self._track(frame, self._pose) if self._pose else None
        if pupils is None and self._search_is_due():
            pupils = self._search(frame)
        self._unseen_frames = 0 if pupils else self._unseen_frames + 1
        if self._unseen_frames > _RETRY_FRAMES and not any(self.shut):
            self._pose = None
            self.skin.reset()
        if self._pose is None:
            return Detection()
        view = self._pose.view
        windows = flatten(
            corner
            for position in self._pose.positions[PUPILS]
            for corner in view.corners(view.to_face(position), 2 * REACH_X_MM, 2 * REACH_Y_MM)
        )
        detection = Detection(flatten(view.corners(*_FACE)), windows)
        if pupils and self._lids_are_falling(pupils):
            pupils, self.shut[:] = None, (True, True)
        if pupils is None:
            detection.reason = BLINK if any(self.shut) else EYES_LOST
            return detection
        detection.observation, detection.brightness = self.observation, self._pupils.brightness()
        self._record(frame, pupils, self._pose)
        if frame.rgb is not None:
            self.skin.adapt(frame.rgb, view)
        return detection

    def head_pose(self, numbers: "array[float]", params: "array[float]") -> "array[float]":
        head, focal_px = floats(head_pose.SIZE), numbers[observation.FOCAL] or params[FOCAL_PX]
        step = complex(numbers[observation.STEP_X], numbers[observation.STEP_Y])
        px = max(abs(step), 1e-6)
        for axis, centre in enumerate((observation.CENTRE_X, observation.CENTRE_Y)):
            left = observation.EYES + axis
            middle = (numbers[left] + numbers[left + observation.EYE_SIZE]) / 2
            head[head_pose.ORIGIN_X + axis] = (middle - numbers[centre]) / px
        head[head_pose.ORIGIN_Z] = focal_px * math.cos(numbers[YAW]) / px
        head[head_pose.YAW], head[head_pose.PITCH] = yaw, pitch = numbers[YAW], numbers[PITCH]
        cos_a, sin_a, cos_b, sin_b = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        # Each axis as its part in the picture's plane, which the roll turns, and its depth.
        axes = (
            (complex(cos_a), sin_a),
            (complex(-sin_a * sin_b, cos_b), cos_a * sin_b),
            (complex(-sin_a * cos_b, -sin_b), cos_a * cos_b),
        )
        for column, (flat, depth) in enumerate(axes):
            flat *= step / px
            head[XX + column], head[YX + column], head[ZX + column] = flat.real, flat.imag, depth
        return head

    def _track(self, frame: Frame, last: Pose) -> tuple[Pupil, Pupil] | None:
        """Look for each point where the head's motion should have taken it."""
        view = FaceView(last.view.origin + self._velocity, last.view.step)
        expected = [position + self._velocity for position in last.positions]
        pupils = [self._pupils.follow(position, view.step) for position in expected[PUPILS]]
        lips = self._lower_face.lip_corners(frame, view, sum(expected[LIP_CORNERS]) / 2)
        nostrils = [self._lower_face.follow_nostril(frame, view, position) for position in expected[NOSTRILS]]
        found = (
            [pupil.position if pupil else None for pupil in pupils] + nostrils + list(lips or (None, None))
        )
        pose = fit_pose(view, found)
        if not all(pose.trusted):
            pose = self._recover(frame, pose, pupils)
        left, right = pupils
        for side, position in enumerate(pose.positions[PUPILS]):
            self.shut[side] = not pupils[side] and self._pupils.is_shut(position, view.step)
        if left and right:
            span = FaceView.of_pupils(left.position, right.position)
            stretch, roll = abs(span.step / view.step - 1), abs(cmath.phase(span.step))
            if stretch < _WIDEST_STRETCH and roll < _STEEPEST_ROLL:
                self._velocity = _MOMENTUM * (pose.view.origin - last.view.origin)
                self._pose = pose._replace(view=span)
                return left, right
        elif sum(pose.trusted) >= 3:
            # Without the pupils, the size and roll are too unsure to build on.
            shift = pose.view.origin - last.view.origin
            self._velocity = 0j
            self._pose = pose._replace(view=FaceView(last.view.origin + shift, last.view.step))
            return None
        if not any(self.shut):
            self._pose = None
        return None

    def _recover(self, frame: Frame, pose: Pose, pupils: list[Pupil | None]) -> Pose:
        """Search again for the outliers, where the other points put them. Replaces those in `pupils`."""
        found = [
            position if trusted else None
            for position, trusted in zip(pose.positions, pose.trusted, strict=True)
        ]
        for side in (0, 1):
            if found[side] is None:
                pupil = pupils[side] = self._pupils.follow(pose.positions[side], pose.view.step)
                found[side] = pupil.position if pupil else None
        return self._complete(frame, pose.view, found)

    def _complete(self, frame: Frame, view: FaceView, found: list[complex | None]) -> Pose:
        if None in found[LIP_CORNERS]:
            found[LIP_CORNERS] = self._lower_face.lip_corners(frame, view, None) or found[LIP_CORNERS]
        if None in found[NOSTRILS]:
            left, right = found[LIP_CORNERS]
            mouth = None if left is None or right is None else (left + right) / 2
            found[NOSTRILS] = self._lower_face.search_nostrils(frame, view, mouth) or found[NOSTRILS]
        return fit_pose(view, found)

    def _lids_are_falling(self, pupils: tuple[Pupil, Pupil]) -> bool:
        """They reach well into the pupils, and were higher just now: some people's rest there."""
        lid_mm = (pupils[0].upper_mm + pupils[1].upper_mm) / 2
        self._usual_lid_mm += _LID_ADAPTATION * (lid_mm - self._usual_lid_mm)
        return lid_mm < min(_PUPIL_MM, self._usual_lid_mm - _LID_DROP_MM)

    def _search_is_due(self) -> bool:
        if self._unseen_frames > _RETRY_FRAMES:
            return self._unseen_frames % _RESTING_FRAMES == 0
        return not any(self.shut) or self._unseen_frames > _BLINK_FRAMES

    def _search(self, frame: Frame) -> tuple[Pupil, Pupil] | None:
        frame.ensure_grey(0, 0, frame.width, frame.height)
        for box, nearest_px, farthest_px in self._search_windows(frame):
            for left, right in self._pupils.search(box, nearest_px, farthest_px):
                view = FaceView.of_pupils(left.position, right.position)
                if not self._lower_face.has_cheeks(frame, view):
                    continue
                pose = self._complete(frame, view, [left.position, right.position, None, None, None, None])
                evidence = min(left.logit, _EYE_LOGIT) + min(right.logit, _EYE_LOGIT)
                evidence += _POINT_LOGIT * sum(pose.trusted[NOSTRILS.start :])
                if all(pose.trusted[PUPILS] + pose.trusted[LIP_CORNERS]) and evidence > _NEW_FACE_LOGIT:
                    self._pose, self._velocity = pose._replace(view=view), 0j
                    self._usual_lid_mm = (left.upper_mm + right.upper_mm) / 2
                    self.shut[:] = False, False
                    return left, right
        return None

    def _search_windows(self, frame: Frame) -> Iterator[tuple[Box, float, float]]:
        """The top of the skin. Then the whole picture, for grey cameras and misleading light."""
        if frame.rgb is not None and (skin := self.skin.largest_region(frame.rgb)):
            top = skin._replace(height=min(skin.height, round(_EYE_LEVEL * skin.width)))
            yield top, _IN_SKIN[0] * skin.width, _IN_SKIN[1] * skin.width
        side = min(frame.width, frame.height)
        yield Box(0, 0, frame.width, frame.height), _IN_PICTURE[0] * side, _IN_PICTURE[1] * side

    def _record(self, frame: Frame, pupils: tuple[Pupil, Pupil], pose: Pose) -> None:
        numbers, step = self.observation.numbers, pose.view.step
        numbers[observation.STEP_X], numbers[observation.STEP_Y] = step.real, step.imag
        along = CROP_STEP_MM * step
        for side, pupil in enumerate(pupils):
            x, y = pupil.position.real, pupil.position.imag
            at = observation.EYES + side * observation.EYE_SIZE
            lids = (pupil.upper_mm * abs(step), pupil.lower_mm * abs(step))
            numbers[at : at + observation.EYE_SIZE] = array("d", (x, y, *lids, pupil.sure))
            self._crops[side].cut(frame, x, y, along.real, along.imag)
        numbers[YAW], numbers[PITCH] = pose.yaw, pose.pitch
        numbers[LOWER_POINTS : LOWER_POINTS + 8] = array("d", flatten(pose.positions[NOSTRILS.start :]))
