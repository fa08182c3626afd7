"""Where the strip, its mark and the spectacles sit on the head."""

import math
from dataclasses import dataclass

import numpy as np

from gazelet.simulator import cards
from gazelet.simulator.cards import Card
from gazelet.simulator.geometry import Placement, Vectors, rotation
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.lenses import SpectacleLens
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from gazelet_firmware.formats.strip_dimensions import (
    FLAG_MM,
    HEIGHT_MM,
    MARK_RAISE_MM,
    MARK_Y_MM,
    RAMP_RISE_MM,
    WIDTH_MM,
)

PAPER = 0.8
PLASTIC = 0.025
NOSE_SLOPE = 0.4  # forward, for each millimetre that the spectacles slide down
RIM_BEYOND_EYE_MM = 31.0
BRIDGE = np.array([0.0, -4.0, -24.0])  # where the spectacles rest on the nose


@dataclass(frozen=True)
class Piece:
    """A card in the camera's frame. Its brightness is still a reflectance."""

    card: Card
    place: Placement

    def outline(self, count: int) -> Vectors:
        """Points along the top edge from left to right, then back along the bottom."""
        x = np.linspace(-self.card.half_width_mm, self.card.half_width_mm, count)
        z, curvature = np.zeros(count), self.card.curvature
        if curvature:
            x, z = np.sin(curvature * x) / curvature, (1 - np.cos(curvature * x)) / curvature
        y = np.full(count, self.card.half_height_mm)
        return self.place.to_parent(np.concatenate([np.array([x, -y, z]).T, np.array([x, y, z]).T[::-1]]))


def displaced(head: Placement, offset: HeadPose) -> Placement:
    """The frame that carries the strip and spectacles, once they are shifted and turned about the bridge."""
    turn = rotation(offset.yaw_deg, offset.pitch_deg, offset.roll_deg)
    return head.child(BRIDGE - turn @ BRIDGE + (-offset.right_mm, offset.down_mm, offset.back_mm), turn)


def strip_pieces(person: Person, rig: Rig, head: Placement, slip_mm: float) -> list[Piece]:
    """Nearest first: the flag and the ramp if there is a mark, then the bands."""
    if rig.strip == "absent":
        return []
    fit = person.strip_fit
    centre = (
        fit.sideways_mm,
        slip_mm - fit.above_pupils_mm - HEIGHT_MM / 2,
        -fit.ahead_mm - NOSE_SLOPE * slip_mm,
    )
    strip = head.child(centre, rotation(fit.yaw_deg, fit.pitch_deg, fit.roll_deg))
    curvature = 8 * rig.strip_sagitta_mm / WIDTH_MM**2
    bands = Piece(Card(cards.BANDS, WIDTH_MM / 2, HEIGHT_MM / 2, PAPER, curvature), strip)
    if rig.strip == "flat":
        return [bands]
    flag = strip.child((0, MARK_Y_MM, -MARK_RAISE_MM))
    ramp = strip.child(
        (0, -(HEIGHT_MM + RAMP_RISE_MM) / 2, -MARK_RAISE_MM / 2),
        rotation(pitch_deg=-math.degrees(math.atan2(MARK_RAISE_MM, RAMP_RISE_MM))),
    )
    return [
        Piece(Card(cards.DISC, FLAG_MM / 2, FLAG_MM / 2, PAPER), flag),
        Piece(Card(cards.PLAIN, FLAG_MM / 2, math.hypot(MARK_RAISE_MM, RAMP_RISE_MM) / 2, PAPER), ramp),
        bands,
    ]


def spectacle_pieces(person: Person, head: Placement, slip_mm: float) -> list[Piece]:
    if not (person.spectacles or person.glare or person.lens_dioptres):
        return []
    front = _front(person, head, slip_mm)
    half_spacing = person.eyes.spacing_mm / 2
    half_width = half_spacing + RIM_BEYOND_EYE_MM
    pieces = [Piece(Card(cards.RIMS, half_width, cards.LENS_HALF_HEIGHT_MM + 3, PLASTIC), front)]
    splay = person.face.half_width_mm + 5 - half_width
    for side in (-1, 1):
        arm = front.child(
            (side * (half_width - 1.5 + splay / 2), -6, 45),
            rotation(-side * math.degrees(math.atan2(90, splay))),
        )
        pieces.append(Piece(Card(cards.PLAIN, math.hypot(90, splay) / 2, 1.6, PLASTIC), arm))
    if person.glare:
        # A reflection slides over the lens as the head turns.
        x = (-half_spacing if person.glare == "left" else half_spacing) - 15 * head.axes[0, 2]
        pieces.append(Piece(Card(cards.GLARE, 15.0, 11.0, 1.1), front.child((x, -1, 0))))
    return pieces


def spectacle_lenses(person: Person, head: Placement, slip_mm: float) -> list[SpectacleLens]:
    """The picture's left and right, or none if they have no power."""
    if not person.lens_dioptres:
        return []
    front, half_spacing = _front(person, head, slip_mm), person.eyes.spacing_mm / 2
    vertex_mm = math.dist(front.origin, head.origin) - person.eyes.radius_mm + 2
    half_width = (half_spacing + RIM_BEYOND_EYE_MM - cards.BRIDGE_HALF_MM) / 2 - cards.RIM_MM
    middle = cards.BRIDGE_HALF_MM + half_width - half_spacing
    power = person.lens_dioptres / 1000
    return [
        SpectacleLens(front.child((side * half_spacing, 0, 0)), power, vertex_mm, (side * middle, half_width))
        for side in (-1, 1)
    ]


def _front(person: Person, head: Placement, slip_mm: float) -> Placement:
    return head.child((0, 2 + slip_mm, 2.5 - person.strip_fit.ahead_mm - NOSE_SLOPE * slip_mm))
