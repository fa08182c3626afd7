"""What really happened in a frame. Pairs are the picture's left, then its right."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gazelet.simulator.body import face_depth
from gazelet.simulator.expression import skin_shift
from gazelet.simulator.eyeball import CORNER_DROP_MM, lid_edges
from gazelet.simulator.geometry import Placement, Point, Vectors
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.renderer import Scene
from gazelet.simulator.rig import Rig

Points = tuple[Point, ...]


@dataclass(frozen=True)
class Truth:
    """Picture points include the lens's distortion, and are given even where hidden or out of view."""

    time_s: float
    gaze_px: Point  # on the screen, jitter included
    target_px: Point | None
    in_saccade: bool
    glancing: bool
    closure: float  # of the lids: 0 is open and 1 is shut
    present: bool
    head_pose: HeadPose
    scene: Scene = field(repr=False, compare=False)
    person: Person = field(repr=False)
    rig: Rig = field(repr=False)

    @property
    def blink(self) -> bool:
        return self.closure > 0

    @property
    def eye_mm(self) -> tuple[float, float, float]:
        """Between the eyeballs: right and down from the screen's top left corner, and out from it."""
        return self.rig.to_screen_mm(self.head_pose.in_room(self.rig).origin)

    def angle_deg(self, one_px: Point, other_px: Point) -> float:
        """Between two places on the screen, seen from between the eyes."""
        eyes = self.head_pose.in_room(self.rig).origin
        one, other = self.rig.to_room(*one_px) - eyes, self.rig.to_room(*other_px) - eyes
        return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(one, other)), one @ other)))

    @cached_property
    def pupils(self) -> Points:
        """Their centres, as seen through the cornea."""
        return self._through_lenses(np.array([eye.apparent_pupil() for eye in self.scene.eyes]))

    @cached_property
    def irises(self) -> Points:
        """The centres of the limbus circles."""
        return self._through_lenses(np.array([eye.on_axis(eye.limbus_mm) for eye in self.scene.eyes]))

    @cached_property
    def upper_lids(self) -> Points:
        """The lids' edges, midway between the corners."""
        return self._on_face([(eye.lids.centre_x_mm, eye.lids.upper_mm) for eye in self.scene.eyes])

    @cached_property
    def lower_lids(self) -> Points:
        return self._on_face([(eye.lids.centre_x_mm, eye.lids.lower_mm) for eye in self.scene.eyes])

    @cached_property
    def lid_gaps_px(self) -> Points:
        """From each pupil straight up and straight down the picture to the lids."""
        gaps, along = [], np.linspace(-1, 1, 41)
        for eye, (pupil_x, pupil_y) in zip(self.scene.eyes, self.pupils, strict=True):
            lids = eye.lids
            outward = along * lids.outward * lids.half_width_mm
            x, corner_line = lids.centre_x_mm + lids.outward * outward, CORNER_DROP_MM - lids.slant * outward
            edges = np.array([lid_edges(lids, share * lids.outward) for share in along]).T + corner_line
            upper, lower = (
                float(np.interp(pupil_x, *np.array(self._on_face(list(zip(x, y, strict=True)))).T))
                for y in edges
            )
            gaps.append((pupil_y - upper, lower - pupil_y))
        return tuple(gaps)

    @cached_property
    def eye_corners(self) -> Points:
        """All four, from left to right."""
        return self._on_face(
            [
                (eye.lids.centre_x_mm + x, CORNER_DROP_MM - eye.lids.slant * eye.lids.outward * x)
                for eye in self.scene.eyes
                for x in (-eye.lids.half_width_mm, eye.lids.half_width_mm)
            ]
        )

    @cached_property
    def strip_corners(self) -> Points | None:
        """Of the whole card, clockwise from the top left."""
        return self._project(self.scene.strip[-1].outline(2)) if self.scene.strip else None

    @property
    def strip_place(self) -> Placement | None:
        """The strip's own frame within the camera's."""
        return self.scene.strip[-1].place if self.scene.strip else None

    @cached_property
    def mark(self) -> Point | None:
        return (
            self._project(self.scene.strip[0].place.origin[None])[0] if self.rig.strip == "marked" else None
        )

    def _on_face(self, points: list[Point]) -> Points:
        x, y = np.array(points).T
        skin = np.array([x, y, face_depth(self.person, x, y)]).T
        if any(self.scene.expression):
            skin += skin_shift(self.person, self.scene.expression, x, y)
        return self._through_lenses(self.scene.head.to_parent(skin))

    def _through_lenses(self, points: Vectors) -> Points:
        """Each point is seen through the spectacle lens on its side of the face, if there is one."""
        pixels, head = self.rig.lens.project(points), self.scene.head
        on_right = (points - head.origin) @ head.axes[:, 0] > 0
        for lens, behind in zip(self.scene.lenses, (~on_right, on_right), strict=False):
            pixels[behind] = lens.apparent(pixels[behind], self.rig.lens)
        return tuple((x, y) for x, y in pixels.tolist())

    def _project(self, points: Vectors) -> Points:
        return tuple((x, y) for x, y in self.rig.lens.project(points).tolist())
