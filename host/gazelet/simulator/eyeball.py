"""The pixel loop for one eye: lids and lashes on the skin, and a ray through the opening to the eyeball."""

import math
from typing import NamedTuple

from gazelet.simulator.compiled import compiled, cover
from gazelet.simulator.geometry import Box, Floats, Vectors
from gazelet.simulator.surfaces import CHART_X, CHART_Y, SHADE

CORNEA_RADIUS_MM = 7.8
CORNEA_INDEX = 1.336
IRIS_BEHIND_LIMBUS_MM = 0.9
LIMBUS_SOFTNESS_MM = 0.3
CORNER_DROP_MM = 1.0  # the line between the corners passes below the pupil
SCREEN_GLINT_MM = (1.5, 0.9)  # half the width and height of a desktop screen, mirrored in the cornea
FIBRE_COUNT = 128
SPOKE_COUNT = 32
# The rows of a palette.
SCLERA, FLESH, IRIS, LASH = range(4)


class Lids(NamedTuple):
    """The opening, on the face as seen from the front. Heights are downward from the eyeball's centre."""

    centre_x_mm: float
    outward: float  # +1 if the ear is to the picture's right
    half_width_mm: float
    slant: float
    upper_mm: float
    lower_mm: float
    crease_mm: float
    lash_mm: float


class Ball(NamedTuple):
    radius_mm: float
    iris_radius_mm: float
    pupil_radius_mm: float
    limbus_mm: float  # these two are ahead of the eyeball's centre
    cornea_centre_mm: float
    px_per_mm: float
    light: float
    glint_x: float
    glint_y: float
    glint: float  # its whole light, in white pixels
    glint_variance_mm2: float
    screen_x: float  # the screen's reflection, a second and broader glint
    screen_y: float
    screen_glint: float  # its brightness


@compiled
def lid_edges(lids: Lids, along: float) -> tuple[float, float]:
    """Upper and lower, below the line between the corners. `along` is -1 at the nose and 1 at the ear."""
    arch = max(1 - along * along, 0.0)
    upper = (lids.upper_mm - CORNER_DROP_MM) * arch * (1 - 0.12 * along + 0.25 * along * along)
    lower = (lids.lower_mm - CORNER_DROP_MM) * arch * (1 + 0.25 * along)
    return min(upper, lower), lower


@compiled
def draw_eye(
    picture: Floats,
    surface: Floats,
    rays: Floats,
    box: Box,
    lids: Lids,
    ball: Ball,
    axes: Vectors,
    camera: Vectors,
    palette: Floats,
    fibres: Floats,
) -> None:
    """`axes` and `camera` place the camera in the eyeball's frame, whose pupil faces -z."""
    ox, oy, oz, scale = camera[0], camera[1], camera[2], ball.px_per_mm
    limbus_scale = 1 / math.sqrt(1 / (scale * scale) + LIMBUS_SOFTNESS_MM**2)
    detail = min(scale * scale / 4, 1.0)  # fibres and lashes fade before they would alias
    for y in range(box[1], box[3]):
        for x in range(box[0], box[2]):
            outward = (surface[y, x, CHART_X] - lids.centre_x_mm) * lids.outward
            along = outward / lids.half_width_mm
            down = surface[y, x, CHART_Y] + lids.slant * outward - CORNER_DROP_MM
            if abs(along) > 1.3 or abs(down) > 15:
                continue
            arch = 1 - along * along
            upper, lower = lid_edges(lids, along)
            below_upper, above_lower = down - upper, lower - down
            opening = cover(below_upper * scale) - cover(-above_lower * scale)

            within = cover((1.05 - abs(along)) * 7)
            crease = (down + (4.5 + lids.crease_mm - 0.3 * (lids.upper_mm + 4)) * arch + 1.8) / 0.8
            skin = 1 - 0.33 * cover((1.1 - abs(along)) * 4) / (1 + crease * crease)
            skin *= 1 + 0.25 * within * (cover((above_lower + 0.9) * scale) - cover(above_lower * scale))
            lash_phase = (outward + 0.5 * along * below_upper + 32) * 1.6
            index = int(lash_phase)
            lash_phase -= index
            lash = (
                fibres[index % FIBRE_COUNT] * (1 - lash_phase)
                + fibres[(index + 1) % FIBRE_COUNT] * lash_phase
            )
            lash = 1 + 0.4 * detail * lash
            # Lashes curl up from an open lid and hang from a lowered one.
            reach = lids.lash_mm * (0.75 + 0.3 * along) * lash
            rooted = below_upper - 0.35 - 0.15 * max(lids.upper_mm + 3, 0.0)
            lashes = cover(-rooted * scale) * cover(1.5 + 2.5 * rooted / (reach + 1.1)) * (0.95 + 0.1 * along)
            lashes += 0.3 * lash * cover(1 - abs(above_lower + 1.5) * 1.6) * cover(along + 0.6)
            lashes = min(lashes * within, 1.0)

            sclera = flesh = iris = glint = 0.0
            if opening > 0:
                dx = axes[0, 0] * rays[y, x, 0] + axes[0, 1] * rays[y, x, 1] + axes[0, 2]
                dy = axes[1, 0] * rays[y, x, 0] + axes[1, 1] * rays[y, x, 1] + axes[1, 2]
                dz = axes[2, 0] * rays[y, x, 0] + axes[2, 1] * rays[y, x, 1] + axes[2, 2]
                length = math.sqrt(dx * dx + dy * dy + dz * dz)
                dx, dy, dz = dx / length, dy / length, dz / length
                nearest = -(ox * dx + oy * dy + oz * dz)
                miss = math.sqrt(max(ox * ox + oy * oy + oz * oz - nearest * nearest, 0.0)) / ball.radius_mm
                flesh = max(cover((miss - 1.02) * 6), cover((-along - 0.8) * 9))
                sclera = (1 - flesh) * (1 - 0.45 * min(miss * miss, 1.0))

                reach = (-ball.limbus_mm - oz) / dz
                u, v = ox + reach * dx, oy + reach * dy
                radius = math.sqrt(u * u + v * v)
                cornea = cover((ball.iris_radius_mm - radius) * limbus_scale) if dz > 0 else 0.0
                if cornea > 0:
                    cz = oz + ball.cornea_centre_mm
                    nearest = -(ox * dx + oy * dy + cz * dz)
                    chord = CORNEA_RADIUS_MM**2 - (ox * ox + oy * oy + cz * cz - nearest * nearest)
                    chord = math.sqrt(max(chord, 0.0))
                    hx, hy = ox + (nearest - chord) * dx, oy + (nearest - chord) * dy
                    hz = cz + (nearest - chord) * dz
                    cosine = chord / CORNEA_RADIUS_MM
                    bend = (cosine - math.sqrt(CORNEA_INDEX**2 - 1 + cosine * cosine)) / CORNEA_RADIUS_MM
                    dx, dy, dz = dx + bend * hx, dy + bend * hy, dz + bend * hz
                    reach = (ball.cornea_centre_mm - ball.limbus_mm + IRIS_BEHIND_LIMBUS_MM - hz) / dz
                    u, v = hx + reach * dx, hy + reach * dy
                    ring = math.sqrt(u * u + v * v)
                    spoke = (math.atan2(v, u) / math.tau + 1) * SPOKE_COUNT
                    index = int(spoke)
                    spoke -= index
                    fibre = (
                        fibres[index % SPOKE_COUNT] * (1 - spoke) + fibres[(index + 1) % SPOKE_COUNT] * spoke
                    )
                    iris = (1 + 0.25 * detail * fibre) * (
                        0.75 + 0.35 * cover(ring - ball.pupil_radius_mm - 1)
                    )
                    iris *= 1 - 0.55 * cover((radius - ball.iris_radius_mm + 0.8) * 1.1)
                    iris *= cornea * (0.06 + 0.94 * cover((ring - ball.pupil_radius_mm) * scale * 1.12))
                    sclera, flesh = sclera * (1 - cornea), flesh * (1 - cornea)
                shadow = ball.light * (0.45 + 0.55 * cover(below_upper / 1.8 - 0.8))
                sclera, flesh, iris = sclera * shadow, flesh * shadow, iris * shadow
                spread = 0.3 + ball.glint_variance_mm2 * scale * scale
                away = ((x - ball.glint_x) ** 2 + (y - ball.glint_y) ** 2) / (2 * spread)
                glint = 0.004 * ball.light + ball.glint * math.exp(-min(away, 30.0)) / (math.tau * spread)
                if ball.screen_glint > 0:
                    wide = cover(SCREEN_GLINT_MM[0] * scale - abs(x - ball.screen_x))
                    high = cover(SCREEN_GLINT_MM[1] * scale - abs(y - ball.screen_y))
                    glint += ball.screen_glint * cornea * wide * high

            for k in range(picture.shape[2]):
                eye = (
                    sclera * palette[SCLERA, k] + flesh * palette[FLESH, k] + iris * palette[IRIS, k] + glint
                )
                bare = picture[y, x, k] * skin * (1 - opening) + eye * opening
                picture[y, x, k] = bare + (palette[LASH, k] * surface[y, x, SHADE] - bare) * lashes
