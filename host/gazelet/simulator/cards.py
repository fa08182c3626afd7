"""The pixel loop for thin things: the strip, its mark and the spectacles. Coverage is analytic."""

import math
from typing import NamedTuple

from gazelet.simulator.compiled import compiled, cover
from gazelet.simulator.geometry import Box, Floats, Vectors
from gazelet.simulator.surfaces import DEPTH
from gazelet_firmware.formats.strip_dimensions import BAND_MM, MARK_RADIUS_MM

PLAIN, BANDS, DISC, RIMS, GLARE = range(5)
INK = 0.045  # of the paper's reflectance
RIM_MM = 1.2  # half the thickness
LENS_HALF_HEIGHT_MM = 16.0
LENS_CORNER_MM = 11.0  # the radius
BRIDGE_HALF_MM = 8.0


class Card(NamedTuple):
    """A rectangle about its own origin in z = 0, which may curl round an upright axis."""

    pattern: int
    half_width_mm: float
    half_height_mm: float
    brightness: float
    curvature: float = 0.0  # 1 / radius
    brightness_per_mm: float = 0.0  # a bent card turns toward the lamp at one end


@compiled
def draw_card(
    picture: Floats,
    beneath: Floats,
    coverage: Floats,
    surface: Floats,
    rays: Floats,
    box: Box,
    card: Card,
    axes: Vectors,
    camera: Vectors,
    focal_px: float,
) -> None:
    """`axes` and `camera` place the camera in the card's frame.

    Cards are drawn nearest first. Each takes what those before it left of a pixel, so a fold shows no seam.
    """
    ox, oy, oz, curvature = camera[0], camera[1], camera[2], card.curvature
    constant = 0.5 * curvature * (ox * ox + oz * oz) - oz
    # Pixels to a millimetre across each kind of edge. These set the filter's width, not an edge's place.
    centre_depth = abs(ox * axes[0, 2] + oy * axes[1, 2] + oz * axes[2, 2]) + 1e-9
    height = math.copysign(abs(oz) + 1e-9, oz)
    u_x, u_y = axes[0, 0] - ox * axes[2, 0] / height, axes[0, 1] - ox * axes[2, 1] / height
    v_x, v_y = axes[1, 0] - oy * axes[2, 0] / height, axes[1, 1] - oy * axes[2, 1] / height
    u_scale = focal_px / (centre_depth * math.sqrt(u_x * u_x + u_y * u_y))
    v_scale = focal_px / (centre_depth * math.sqrt(v_x * v_x + v_y * v_y))
    for y in range(box[1], box[3]):
        for x in range(box[0], box[2]):
            dx = axes[0, 0] * rays[y, x, 0] + axes[0, 1] * rays[y, x, 1] + axes[0, 2]
            dy = axes[1, 0] * rays[y, x, 0] + axes[1, 1] * rays[y, x, 1] + axes[1, 2]
            dz = axes[2, 0] * rays[y, x, 0] + axes[2, 1] * rays[y, x, 1] + axes[2, 2]
            # The cylinder 2z = curvature (x² + z²), by the form of the root that holds for a flat card too.
            linear = dz - curvature * (ox * dx + oz * dz)
            discriminant = linear * linear - 2 * curvature * (dx * dx + dz * dz) * constant
            if discriminant <= 1e-9:
                continue
            depth = 2 * constant / (linear + math.copysign(math.sqrt(discriminant), linear))
            if depth <= 0 or depth > surface[y, x, DEPTH]:
                continue
            u, v = ox + depth * dx, oy + depth * dy
            if (abs(v) - card.half_height_mm) * v_scale >= 1:
                continue
            if curvature != 0:
                u = math.asin(min(max(curvature * u, -1.0), 1.0)) / curvature
            along = cover((card.half_width_mm - u) * u_scale) - cover((-card.half_width_mm - u) * u_scale)
            share = cover((card.half_height_mm - v) * v_scale) - cover((-card.half_height_mm - v) * v_scale)
            share *= along
            if share <= 0:
                continue

            ink_share = 0.0
            if card.pattern == BANDS:
                ink_share = cover((1.5 * BAND_MM - abs(v)) * v_scale) - cover(
                    (0.5 * BAND_MM - abs(v)) * v_scale
                )
                ink_share *= along
            elif card.pattern == DISC:
                radius = math.sqrt(u * u + v * v) + 1e-9
                scale = (u_scale * u * u + v_scale * v * v + 1e-18) / (radius * radius)
                ink_share = cover((MARK_RADIUS_MM - radius) * scale)
            elif card.pattern == RIMS:
                half_lens = (card.half_width_mm - BRIDGE_HALF_MM) / 2 - RIM_MM
                across = max(abs(abs(u) - BRIDGE_HALF_MM - half_lens) - half_lens + LENS_CORNER_MM, 0.0)
                down = max(abs(v) - LENS_HALF_HEIGHT_MM + LENS_CORNER_MM, 0.0)
                off_rim = abs(math.sqrt(across * across + down * down) - LENS_CORNER_MM)
                if abs(u) < BRIDGE_HALF_MM:
                    off_rim = min(off_rim, abs(v + 7 - u * u / 40))
                share *= cover((RIM_MM - off_rim) * v_scale)
            elif card.pattern == GLARE:
                reach = (u / card.half_width_mm) ** 2 + (v / card.half_height_mm) ** 2
                share *= 0.9 * cover(1.4 - 2.4 * reach)

            paper = card.brightness + card.brightness_per_mm * u
            kept = min(share, 1.0 - coverage[y, x])
            coverage[y, x] += kept
            light = paper * (1 - (1 - INK) * ink_share / (share + 1e-12))
            for k in range(picture.shape[2]):
                picture[y, x, k] += kept * (light - beneath[y, x, k])
