"""From a frame to an observation of a bare face, as Stiefelhagen, Yang and Waibel published it."""

import cmath
import math
from array import array
from collections.abc import Callable, Iterator

from ....formats import head_pose as record
from ....formats import observation as seen
from ....formats.observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_STEP_MM, Observation
from ....formats.parameters import FOCAL_PX
from ....formats.reading import BLINK, EYES_LOST, UNCALIBRATED, Reading
from ....imaging.frame import Frame
from ....imaging.patch import LOG_TONES, Patch
from .lower_face import LowerFaceFinder
from .pose import LIP_CORNERS, NOSTRILS, PUPILS, Pose, fit_pose
from .pupils import REACH_X_MM, REACH_Y_MM, Pupil, PupilFinder
from .skin import Box, SkinModel
from .view import FaceView, flatten

# The head in an observation's numbers: its turn, then x and y of both nostrils and both lip corners.
YAW, PITCH, LOWER_POINTS = seen.HEAD, seen.HEAD + 1, seen.HEAD + 2

_FACE = (25j, 140.0, 180.0)  # its middle, width and height in mm
_IN_SKIN, _IN_PICTURE = (0.22, 0.65), (0.09, 0.42)  # the pupils' spacing, as shares of that width
_EYE_LEVEL = 1.15  # The eyes are no further below the top of the skin than this many of its widths.
_PATIENCE = 15  # frames in which a face is followed by its nose and mouth alone
_BLINK_FRAMES = 8  # After them, shut eyes may be a mistake, and open ones are searched for.
_RESTING_FRAMES = 4  # Once a face is long gone, one frame in so many is searched.
# Log-odds: the most that an eye counts for, what a nostril or lip corner does, and what a new face needs.
_EYE_ODDS, _POINT_ODDS, _NEW_FACE_ODDS = 6.5, 3.0, 18.0
_PUPIL_MM, _LID_DROP_MM = 0.2, 1.0  # Half a blink would otherwise pass for a glance down.
_LID_ADAPTATION = 0.1  # a frame
_MOMENTUM = 0.7
_WIDEST_STRETCH = 0.18  # of the pupils' spacing, from one frame to the next
_STEEPEST_ROLL = math.radians(40)


class ClassicFaceObserver:
    """It needs both eyes, whichever are asked for."""

    def __init__(self) -> None:
        self.skin = SkinModel()
        self._pupils = PupilFinder()
        self._lower_face = LowerFaceFinder()
        self._pictures = [Patch(PICTURE_COLUMNS, PICTURE_ROWS, LOG_TONES) for _ in range(2)]
        self.observation = Observation.blank([picture.pixels for picture in self._pictures])
        self.shut = [False, False]
        self.misfit_of: Callable[[Frame], float] | None = None  # The published method takes any face.
        self.reset()

    def reset(self) -> None:
        self.skin.reset()
        self._pose: Pose | None = None
        self._velocity = 0j  # pixels a frame
        self._unseen_frames = 0
        self._usual_lid_mm = 0.0  # above the pupils' centres

    def observe(self, frame: Frame, eyes: str, reading: Reading) -> None:
        self._pupils.aim(frame)
        self.shut[:] = False, False
        pupils = self._track(frame, self._pose) if self._pose else None
        if pupils is None and self._search_is_due():
            pupils = self._search(frame)
        self._unseen_frames = 0 if pupils else self._unseen_frames + 1
        if self._unseen_frames > _PATIENCE and not any(self.shut):
            self._pose = None
            self.skin.reset()
        if self._pose is None:
            return
        view = self._pose.view
        reading.outline = flatten(view.corners(*_FACE))
        reading.windows = flatten(
            corner
            for place in self._pose.places[PUPILS]
            for corner in view.corners(view.to_face(place), 2 * REACH_X_MM, 2 * REACH_Y_MM)
        )
        if pupils and self._lids_are_falling(pupils):
            pupils, self.shut[:] = None, (True, True)
        if pupils is None:
            reading.state = BLINK if any(self.shut) else EYES_LOST
            return
        reading.state, reading.brightness = UNCALIBRATED, self._pupils.brightness()
        self._record(frame, pupils, self._pose)
        if frame.rgb is not None:
            self.skin.adapt(frame.rgb, view)

    def place_head(self, numbers: "array[float]", person: "array[float]", head: "array[float]") -> None:
        focal_px = numbers[seen.FOCAL] or person[FOCAL_PX]
        step = complex(numbers[seen.STEP_X], numbers[seen.STEP_Y])
        px = max(abs(step), 1e-6)
        for axis, centre in enumerate((seen.CENTRE_X, seen.CENTRE_Y)):
            middle = (numbers[seen.EYES + axis] + numbers[seen.EYES + seen.EYE_SIZE + axis]) / 2
            head[record.ORIGIN + axis] = (middle - numbers[centre]) / px
        head[record.ORIGIN + 2] = focal_px * math.cos(numbers[YAW]) / px
        head[record.YAW], head[record.PITCH] = yaw, pitch = numbers[YAW], numbers[PITCH]
        cos_a, sin_a, cos_b, sin_b = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        # Each axis as its part in the picture's plane, which the roll turns, and its depth.
        axes = (
            (complex(cos_a), sin_a),
            (complex(-sin_a * sin_b, cos_b), cos_a * sin_b),
            (complex(-sin_a * cos_b, -sin_b), cos_a * cos_b),
        )
        for column, (flat, depth) in enumerate(axes):
            flat *= step / px
            head[column], head[3 + column], head[6 + column] = flat.real, flat.imag, depth

    def _track(self, frame: Frame, last: Pose) -> tuple[Pupil, Pupil] | None:
        """Look for each point where the head's motion should have taken it."""
        view = FaceView(last.view.origin + self._velocity, last.view.step)
        expected = [place + self._velocity for place in last.places]
        pupils = [self._pupils.follow(place, view.step) for place in expected[PUPILS]]
        lips = self._lower_face.lip_corners(frame, view, sum(expected[LIP_CORNERS]) / 2)
        nostrils = [self._lower_face.follow_nostril(frame, view, place) for place in expected[NOSTRILS]]
        found = [pupil.place if pupil else None for pupil in pupils] + nostrils + list(lips or (None, None))
        pose = fit_pose(view, found)
        if not all(pose.trusted):
            pose = self._recover(frame, pose, pupils)
        left, right = pupils
        for side, place in enumerate(pose.places[PUPILS]):
            self.shut[side] = not pupils[side] and self._pupils.is_shut(place, view.step)
        if left and right:
            span = FaceView.of_pupils(left.place, right.place)
            if (
                abs(span.step / view.step - 1) < _WIDEST_STRETCH
                and abs(cmath.phase(span.step)) < _STEEPEST_ROLL
            ):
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
        found = [place if trusted else None for place, trusted in zip(pose.places, pose.trusted, strict=True)]
        for side in (0, 1):
            if found[side] is None:
                pupil = pupils[side] = self._pupils.follow(pose.places[side], pose.view.step)
                found[side] = pupil.place if pupil else None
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
        """They reach the pupils' centres, and were higher just now: some people's rest there."""
        lid_mm = (pupils[0].upper_mm + pupils[1].upper_mm) / 2
        self._usual_lid_mm += _LID_ADAPTATION * (lid_mm - self._usual_lid_mm)
        return lid_mm < min(_PUPIL_MM, self._usual_lid_mm - _LID_DROP_MM)

    def _search_is_due(self) -> bool:
        if self._unseen_frames > _PATIENCE:
            return self._unseen_frames % _RESTING_FRAMES == 0
        return not any(self.shut) or self._unseen_frames > _BLINK_FRAMES

    def _search(self, frame: Frame) -> tuple[Pupil, Pupil] | None:
        frame.ensure_grey(0, 0, frame.width, frame.height)
        for box, nearest_px, farthest_px in self._search_windows(frame):
            for left, right in self._pupils.search(box, nearest_px, farthest_px):
                view = FaceView.of_pupils(left.place, right.place)
                if not self._lower_face.has_cheeks(frame, view):
                    continue
                pose = self._complete(frame, view, [left.place, right.place, None, None, None, None])
                evidence = min(left.odds, _EYE_ODDS) + min(right.odds, _EYE_ODDS)
                evidence += _POINT_ODDS * sum(pose.trusted[NOSTRILS.start :])
                if all(pose.trusted[PUPILS] + pose.trusted[LIP_CORNERS]) and evidence > _NEW_FACE_ODDS:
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
        numbers[seen.STEP_X], numbers[seen.STEP_Y] = step.real, step.imag
        along = PICTURE_STEP_MM * step
        for side, pupil in enumerate(pupils):
            x, y, at = pupil.place.real, pupil.place.imag, seen.EYES + side * seen.EYE_SIZE
            lids = (pupil.upper_mm * abs(step), pupil.lower_mm * abs(step))
            numbers[at : at + seen.EYE_SIZE] = array("d", (x, y, *lids, pupil.sure))
            self._pictures[side].cut(frame, x, y, along.real, along.imag)
        numbers[YAW], numbers[PITCH] = pose.yaw, pose.pitch
        numbers[LOWER_POINTS : LOWER_POINTS + 8] = array("d", flatten(pose.places[NOSTRILS.start :]))
