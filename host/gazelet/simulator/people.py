"""Who sits in front of the camera. Colours are linear RGB reflectances; sides are the picture's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Colour = tuple[float, float, float]
Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

SKINS = ((0.075, 0.036, 0.022), (0.20, 0.10, 0.055), (0.40, 0.23, 0.14), (0.60, 0.39, 0.30))
BROWN_IRISES = ((0.022, 0.011, 0.007), (0.11, 0.05, 0.018))
PALE_IRISES = ((0.13, 0.10, 0.035), (0.11, 0.15, 0.09), (0.11, 0.18, 0.27), (0.22, 0.28, 0.34))
DARK_HAIR = ((0.010, 0.009, 0.009), (0.04, 0.022, 0.013))
FAIR_HAIR = ((0.07, 0.036, 0.018), (0.17, 0.065, 0.022), (0.33, 0.22, 0.10), (0.27, 0.26, 0.25))


@dataclass(frozen=True)
class Eyes:
    spacing_mm: float  # between the eyeball centres
    radius_mm: float
    iris_radius_mm: float
    pupil_radius_mm: float
    iris: Colour
    axis_offsets_deg: tuple[tuple[float, float], tuple[float, float]]  # optical from visual: outward, down
    half_width_mm: float
    upper_lid_mm: float  # above the pupil, looking straight ahead
    lower_lid_mm: float
    slant: float  # rise toward the outer corner
    crease_mm: float
    lash_mm: float
    lid_gain: float  # how far the upper lid moves for each millimetre that the iris does


@dataclass(frozen=True)
class Face:
    skin: Colour
    hair: Colour
    half_width_mm: float
    chin_mm: float  # heights are measured from the eyes
    nose_length_mm: float
    nose_half_width_mm: float
    nose_reach_mm: float
    mouth_mm: float
    mouth_half_width_mm: float
    lip_mm: float
    brow_mm: float
    brow_thickness_mm: float
    hairline_mm: float
    long_hair: bool
    stubble: float


@dataclass(frozen=True)
class StripFit:
    """How the strip sits on this person."""

    above_pupils_mm: float  # its bottom edge
    ahead_mm: float  # of the eyeball centres
    sideways_mm: float
    yaw_deg: float
    pitch_deg: float
    roll_deg: float


@dataclass(frozen=True)
class Person:
    """Draw one with `from_seed`, and change it with `dataclasses.replace`."""

    seed: int
    eyes: Eyes
    face: Face
    strip_fit: StripFit
    shirt: Colour
    reaction_s: float
    blink_interval_s: float  # the mean; math.inf for someone who never blinks
    glance_interval_s: float | None = None  # the mean time between glances away from the target
    striped_shirt: bool = False
    spectacles: bool = False
    glare: Side | None = None  # on that lens; implies spectacles
    drooping_lid: Side | None = None
    squint: Side | None = None  # strabismus: that eye turns inward
    lens_dioptres: float = 0.0  # negative for short sight; implies spectacles
    mask: Literal["cloth", "ventilator"] | None = None

    @classmethod
    def from_seed(cls, seed: int) -> "Person":
        random = np.random.default_rng([seed, 0])
        between = random.uniform
        paleness = between(0, 1)
        fair = paleness > 0.55 and between(0, 1) < 0.7
        outward, down = between(3, 6.5), between(-0.5, 2.5)
        eyes = Eyes(
            spacing_mm=between(57, 69),
            radius_mm=between(11.4, 12.6),
            iris_radius_mm=between(5.6, 6.2),
            pupil_radius_mm=between(1.4, 2.3),
            iris=_interpolate(PALE_IRISES if fair else BROWN_IRISES, between(0, 1)),
            axis_offsets_deg=(
                (outward + between(-0.7, 0.7), down + between(-0.5, 0.5)),
                (outward + between(-0.7, 0.7), down + between(-0.5, 0.5)),
            ),
            half_width_mm=between(13, 15),
            upper_lid_mm=between(3.3, 5.0),
            lower_lid_mm=between(4.7, 6.0),
            slant=between(0, 0.13),
            crease_mm=between(1.5, 4.5),
            lash_mm=between(1.2, 2.6),
            lid_gain=between(0.8, 1.0),
        )
        nose_length = between(40, 47)
        face = Face(
            skin=_interpolate(SKINS, paleness),
            hair=_interpolate(FAIR_HAIR if fair else DARK_HAIR, between(0, 1)),
            half_width_mm=eyes.spacing_mm / 2 + between(38, 43),
            chin_mm=nose_length + between(64, 73),
            nose_length_mm=nose_length,
            nose_half_width_mm=between(15, 20),
            nose_reach_mm=between(16, 23),
            mouth_mm=nose_length + between(22, 26),
            mouth_half_width_mm=between(23, 28),
            lip_mm=between(6.5, 10.5),
            brow_mm=between(16, 21),
            brow_thickness_mm=between(2.4, 4.2),
            hairline_mm=between(56, 72),
            long_hair=(long_hair := between(0, 1) < 0.45),
            stubble=0.0 if long_hair else max(between(-0.4, 0.5), 0.0),
        )
        above_mm, ahead_mm, sideways_mm = between(12, 22), between(26.5, 29.5), between(-2, 2)
        fit = StripFit(above_mm, ahead_mm, sideways_mm, between(-2, 2), between(-4, 4), between(-1.5, 1.5))
        shirt = (between(0.03, 0.3), between(0.03, 0.25), between(0.05, 0.35))
        return cls(seed, eyes, face, fit, shirt, between(0.18, 0.26), between(3, 7))


def _interpolate(palette: tuple[Colour, ...], share: float) -> Colour:
    stops = np.linspace(0, 1, len(palette))
    red, green, blue = (float(np.interp(share, stops, channel)) for channel in zip(*palette, strict=True))
    return red, green, blue
