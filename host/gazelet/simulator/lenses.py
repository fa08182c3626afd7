"""Prescription lenses, as thin lenses. By Prentice's rule a ray bends by the power times its decentration."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazelet.simulator.cards import LENS_CORNER_MM, LENS_HALF_HEIGHT_MM
from gazelet.simulator.geometry import Floats, Lens, Placement, Vectors, unit

FRONT_RADIUS_MM = 90.0  # of the surface that reflects
_ANGLES = np.radians(np.arange(7.5, 360, 15))
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])


@dataclass(frozen=True)
class Reflection:
    direction: Vectors  # toward the light, in the camera's frame
    half_size_rad: tuple[float, float]
    brightness: float


@dataclass(frozen=True)
class SpectacleLens:
    """Points are in the camera's frame."""

    place: Placement  # at the optical centre, with z toward the eye
    power_per_mm: float
    vertex_mm: float  # from the lens to the pupil, at whose depth all that is behind it is taken to lie
    across_mm: tuple[float, float]  # its middle from the optical centre, and its half width

    @property
    def magnification(self) -> float:
        return 1 / (1 - self.power_per_mm * self.vertex_mm)

    def aim(self, eye: Vectors, target: Vectors) -> Vectors:
        """The point on the lens through which the eye sees the target."""
        eye, target = self.place.inverse().to_parent([eye, target])
        near, far = 1 / eye[2], -1 / target[2]
        x, y, _ = (near * eye + far * target) / (near + far - self.power_per_mm)
        return self.place.to_parent([x, y, 0])

    def apparent(self, pixels: Vectors, camera: Lens) -> Vectors:
        """Where points behind the lens appear."""
        centre = camera.project(self.place.origin)
        return np.asarray(centre + (pixels - centre) * self.magnification)

    def draw(self, picture: Floats, camera: Lens, reflections: list[Reflection]) -> None:
        middle, half_width = self.across_mm
        straight = np.array([half_width, LENS_HALF_HEIGHT_MM, 0]) - LENS_CORNER_MM
        outline = self.place.to_parent(
            np.sign(_CIRCLE) * straight + LENS_CORNER_MM * _CIRCLE + (middle, 0, 0)
        )
        left, top, right, bottom = camera.box_around(outline)
        if left == right or top == bottom:
            return
        scale = 1 / self.magnification
        centre = camera.project(self.place.origin)
        to_source = np.column_stack([scale * np.eye(2), centre + scale * ((left, top) - centre)])
        size, flags = (right - left, bottom - top), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        behind = picture[top:bottom, left:right]
        seen = cv2.warpAffine(picture, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        glow = sum(self._glow(light, camera, *np.ogrid[top:bottom, left:right]) for light in reflections)
        inside = np.zeros(behind.shape[:2], np.uint8)
        corners = np.round(16 * (camera.project(outline) - (left, top))).astype(np.int32)
        cv2.fillConvexPoly(inside, corners, (1,), shift=4)
        np.copyto(behind, seen.reshape(behind.shape) + np.atleast_3d(glow), where=inside[..., None] > 0)

    def _glow(self, light: Reflection, camera: Lens, y: Vectors, x: Vectors) -> Vectors:
        """A convex mirror shows a light where its normal is half way between the light and the camera."""
        normal = unit(light.direction - unit(self.place.origin))
        spot = self.place.origin + FRONT_RADIUS_MM * (normal + self.place.axes[:, 2])
        spot_x, spot_y = camera.project(spot)
        px_per_rad = FRONT_RADIUS_MM / 2 * camera.focal_px / max(self.place.origin[2], 1.0)
        width, height = np.multiply(light.half_size_rad, px_per_rad)
        across, down = np.exp(-(((x - spot_x) / width) ** 4)), np.exp(-(((y - spot_y) / height) ** 4))
        return np.asarray(light.brightness * across * down)
