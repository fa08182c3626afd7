"""How one eyeball is turned and where its lids lie, for a given point of regard."""

import math
from dataclasses import dataclass

import numpy as np

from gazelet.simulator.eyeball import CORNEA_INDEX, CORNEA_RADIUS_MM, IRIS_BEHIND_LIMBUS_MM, Lids
from gazelet.simulator.geometry import Placement, Vectors, rotation, unit
from gazelet.simulator.lenses import SpectacleLens
from gazelet.simulator.people import SIDES, Person, Side

SQUINT_DEG = 14.0
DROOP_MM = 4.5
LOWER_LID_GAIN = 0.4


@dataclass(frozen=True)
class EyePose:
    """All points are in the camera's frame."""

    place: Placement
    lids: Lids
    limbus_mm: float
    cornea_centre_mm: float

    def on_axis(self, ahead_mm: float) -> Vectors:
        return np.asarray(self.place.origin - ahead_mm * self.place.axes[:, 2])

    def apparent_pupil(self) -> Vectors:
        """A point on the ray that the cornea bends onto the pupil's centre."""
        centre, axis = self.on_axis(self.cornea_centre_mm), -self.place.axes[:, 2]
        depth = (self.limbus_mm - IRIS_BEHIND_LIMBUS_MM - self.cornea_centre_mm) / CORNEA_RADIUS_MM
        view = unit(-self.on_axis(self.limbus_mm))
        cosine = min(float(view @ axis), 1.0)
        outside = inside = math.acos(cosine)
        # Snell's law on a sphere: a ray passes the centre at a distance in proportion to the index.
        for _ in range(8):
            passing = depth * math.sin(inside)
            inside = outside - math.asin(CORNEA_INDEX * passing) + math.asin(passing)
        sideways = (axis - cosine * view) / max(math.sin(outside), 1e-9)
        return np.asarray(centre + sideways * CORNEA_INDEX * passing * CORNEA_RADIUS_MM)

    def glint(self, lamp: Vectors) -> Vectors:
        """Where the cornea mirrors a far light in this direction."""
        centre = self.on_axis(self.cornea_centre_mm)
        return centre + CORNEA_RADIUS_MM * unit(lamp + unit(-centre))


def pose_eye(
    person: Person,
    side: Side,
    head: Placement,
    regard: Vectors,
    closure: float,
    lid_drops_mm: tuple[float, float],
    lens: SpectacleLens | None,
) -> EyePose:
    """Turn the eye's visual axis onto `regard`, which like `head` is in the camera's frame.

    `lid_drops_mm` lowers the upper and the lower lid from where the gaze puts them.
    """
    eyes, outward = person.eyes, -1.0 if side == "left" else 1.0
    centre = np.array([outward * eyes.spacing_mm / 2, 0.0, 0.0])
    if lens:
        regard = lens.aim(head.to_parent(centre), regard)
    x, y, z = unit((regard - head.origin) @ head.axes - centre).tolist()
    # Listing's law: the shortest turn from straight ahead.
    fold = 1 / max(1 - z, 1e-6)
    turn = np.array(
        [[1 - x * x * fold, -x * y * fold, -x], [-x * y * fold, 1 - y * y * fold, -y], [x, y, -z]]
    )
    outward_deg, down_deg = eyes.axis_offsets_deg[SIDES.index(side)]
    if person.squint == side:
        outward_deg -= SQUINT_DEG
    place = head.child(centre, turn @ rotation(-outward * outward_deg, -down_deg))

    limbus_mm = math.sqrt(eyes.radius_mm**2 - eyes.iris_radius_mm**2)
    drop_mm, (upper_drop_mm, lower_drop_mm) = eyes.radius_mm * y, lid_drops_mm
    lower = eyes.lower_lid_mm + LOWER_LID_GAIN * drop_mm + lower_drop_mm
    droop_mm = DROOP_MM * (person.drooping_lid == side)
    upper = eyes.lid_gain * drop_mm - eyes.upper_lid_mm + upper_drop_mm + droop_mm
    lower -= closure
    upper = min(upper + (lower - upper) * closure, lower)
    lids = Lids(
        float(centre[0]), outward, eyes.half_width_mm, eyes.slant, upper, lower, eyes.crease_mm, eyes.lash_mm
    )
    cornea_centre_mm = limbus_mm - math.sqrt(CORNEA_RADIUS_MM**2 - eyes.iris_radius_mm**2)
    return EyePose(place, lids, limbus_mm, cornea_centre_mm)
