"""Draws one posed scene in linear light."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazelet.simulator import cards, surfaces
from gazelet.simulator.body import NECK_PIVOT, blend_shapes, build_mesh
from gazelet.simulator.complexion import TEXELS_PER_MM, paint_complexion
from gazelet.simulator.expression import Expression
from gazelet.simulator.eye_pose import EyePose
from gazelet.simulator.eyeball import FIBRE_COUNT, Ball, draw_eye
from gazelet.simulator.eyewear import Piece
from gazelet.simulator.geometry import Floats, Placement, Vectors, unit
from gazelet.simulator.lenses import Reflection, SpectacleLens
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Light, Rig
from gazelet.simulator.room import paint_room

LUMINANCE = np.array([[0.2126], [0.7152], [0.0722]], np.float32)
LAMP_SPREAD = 0.6  # its width in radians
SHEEN = 0.03  # the skin's gloss, as a reflectance
GLINT_VARIANCE_MM2 = 0.05  # for a lamp of the default size
SCREEN_GLINT = 0.25  # its brightness, for each unit of the screen's light
EYE_REGION = np.array([(x, y, z) for x in (-20, 20) for y in (-15, 12) for z in (-14, -2)], np.float64)


@dataclass(frozen=True)
class Scene:
    """Everything that moves, in the camera's frame."""

    head: Placement
    eyes: tuple[EyePose, EyePose]
    pupil_radius_mm: float
    strip: list[Piece]
    spectacles: list[Piece]
    lenses: list[SpectacleLens]
    expression: Expression
    light: Light


class Renderer:
    def __init__(self, person: Person, rig: Rig, random: np.random.Generator) -> None:
        self._person, self._rig = person, rig
        self._mesh = build_mesh(person)
        self._room = self._channels(paint_room(rig, random))
        # Blurred to a pixel's footprint at the resting distance, so that it does not shimmer.
        sigma = 0.35 * TEXELS_PER_MM * rig.distance_mm / rig.lens.focal_px
        complexion = self._channels(cv2.GaussianBlur(paint_complexion(person), (0, 0), sigma))
        self._complexion = np.ascontiguousarray(complexion.transpose(2, 0, 1))
        skin, hair = np.array(person.face.skin), np.array(person.face.hair)
        sclera = np.array([0.34, 0.31, 0.275]) + 0.62 * skin[1]
        self._palette = self._channels(
            [sclera, 0.4 * skin + (0.13, 0.04, 0.04), person.eyes.iris, 0.08 * hair + 0.004]
        )
        self._fibres = np.random.default_rng([person.seed, 2]).uniform(-1, 1, FIBRE_COUNT).astype(np.float32)
        self._light, self._lamp = rig.light, rig.light.direction @ rig.camera.axes
        self._screen_centre = rig.camera.inverse().origin
        self._picture, self._beneath = np.empty_like(self._room), np.empty_like(self._room)
        self._coverage = np.empty(self._room.shape[:2], np.float32)
        self._surface = np.empty((*self._room.shape[:2], 4), np.float32)
        self._facing = np.empty(len(self._mesh.triangles), np.bool_)
        self._values = np.empty((len(self._mesh.points), 4), np.float32)
        self._values[:, surfaces.CHART_X : surfaces.CHART_Y + 1] = self._mesh.chart

    def draw(self, scene: Scene | None) -> Floats:
        """The picture is shaped (height, width, channels) and is reused by the next call."""
        np.copyto(self._picture, self._room)
        if scene is not None:
            if scene.light != self._light:
                self._light, self._lamp = scene.light, scene.light.direction @ self._rig.camera.axes
            self._to_screen = unit(self._screen_centre - scene.head.origin)
            self._draw_body(scene)
            for eye in scene.eyes:
                self._draw_eye(eye, scene)
            for lens in scene.lenses:
                lens.draw(self._picture, self._rig.lens, self._reflections())
            self._draw_cards(scene.spectacles)
            self._draw_cards(scene.strip)
        return self._picture

    @cached_property
    def _blend_shapes(self) -> Vectors:
        return blend_shapes(self._person)

    def _reflections(self) -> list[Reflection]:
        """Of the lamp and the screen, in a coated lens."""
        light, radius = self._light, math.radians(self._light.lamp_radius_deg)
        width, height = np.divide(self._rig.screen_size_mm, 2 * self._rig.distance_mm)
        return [
            Reflection(self._lamp, (radius, radius), 0.04 * (1 - light.ambient) / radius),
            Reflection(self._to_screen, (width, height), 0.008 + 0.06 * light.screen),
        ]

    def _channels(self, rgb: ArrayLike) -> Floats:
        colours = np.asarray(rgb, np.float32)
        return np.ascontiguousarray(colours if self._rig.colour else colours @ LUMINANCE)

    def _shade(self, normals: Vectors, lit: Vectors | float = 1.0) -> Vectors:
        """A broad lamp, whose light wraps a little past the terminator, and a brighter ceiling than floor."""
        ambient = self._light.ambient
        direct = np.maximum(normals @ self._lamp + 0.15, 0) / 1.05
        shade = ambient * (0.7 + normals @ (0.0, -0.12, -0.3)) + (1 - ambient) * direct * lit
        if self._light.screen:
            shade += self._light.screen * np.maximum(normals @ self._to_screen, 0)
        return np.asarray(shade)

    def _lamp_visibility(self, points: Vectors, scene: Scene) -> Vectors | float:
        """How much of the lamp the strip leaves in view of each point."""
        if not scene.strip:
            return 1.0
        card, place = scene.strip[-1].card, scene.strip[-1].place
        x, y, z = place.axes.T @ (points - place.origin).T
        lamp = self._lamp @ place.axes
        reach = np.maximum(z, 0) / max(-lamp[2], 0.05)
        penumbra = 1 + LAMP_SPREAD * reach
        beside = np.clip((card.half_width_mm - np.abs(x + reach * lamp[0])) / penumbra + 0.5, 0, 1)
        level = np.clip((card.half_height_mm - np.abs(y + reach * lamp[1])) / penumbra + 0.5, 0, 1)
        return np.asarray(1 - beside * level * np.minimum(2 * card.half_height_mm / penumbra, 1))

    def _draw_body(self, scene: Scene) -> None:
        head = scene.head
        mesh, lens, count = self._mesh, self._rig.lens, self._mesh.head_count
        upright = self._rig.camera.axes.T
        trunk = Placement(upright, head.to_parent(NECK_PIVOT) - upright @ NECK_PIVOT)
        points, normals, creases = mesh.points, mesh.normals, np.ones(1)
        if any(scene.expression):
            change = np.tensordot(scene.expression, self._blend_shapes, 1)
            points, normals, creases = points + change[:, :3], normals + change[:, 3:6], 1 + change[:, 6]
            normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-6)
        points = np.concatenate([head.to_parent(points[:count]), trunk.to_parent(points[count:])])
        normals = np.concatenate([normals[:count] @ head.axes.T, normals[count:] @ upright.T])
        gloss = np.exp(24 * (normals @ unit(self._lamp - unit(head.origin)) - 1), dtype=np.float32)
        self._values[:, surfaces.DEPTH] = points[:, 2]
        lit = self._lamp_visibility(points, scene)
        gloss *= lit * SHEEN / self._person.face.skin[1]
        self._values[:, surfaces.SHADE] = (self._shade(normals, lit) + gloss) * creases
        pixels = lens.project(points)
        self._surface.fill(surfaces.FAR_MM)
        surfaces.find_surfaces(self._surface, self._facing, pixels, self._values, mesh.triangles)
        pixel_count = lens.width * lens.height
        surfaces.paint_surfaces(
            self._picture.reshape(pixel_count, -1), self._surface.reshape(pixel_count, -1), self._complexion
        )
        surfaces.smooth_outlines(
            self._picture, self._surface, self._facing, pixels, self._values, mesh.triangles, mesh.neighbours
        )

    def _draw_eye(self, eye: EyePose, scene: Scene) -> None:
        lens, eyes = self._rig.lens, self._person.eyes
        px_per_mm = lens.focal_px / max(float(eye.on_axis(eye.limbus_mm)[2]), 1.0)
        glint_x, glint_y = lens.project(eye.glint(self._lamp)).tolist()
        screen_x, screen_y = (
            lens.project(eye.glint(self._to_screen)).tolist() if self._light.screen else (0.0, 0.0)
        )
        lit = float(self._lamp_visibility(eye.on_axis(eye.limbus_mm), scene))
        ball = Ball(
            float(eyes.radius_mm),
            float(eyes.iris_radius_mm),
            scene.pupil_radius_mm,
            eye.limbus_mm,
            eye.cornea_centre_mm,
            px_per_mm,
            float(self._shade(-scene.head.axes[:, 2], lit)),
            glint_x,
            glint_y,
            1.8 * lit * (1 - self._light.ambient) * px_per_mm**2,
            GLINT_VARIANCE_MM2 * (self._light.lamp_radius_deg / Light.lamp_radius_deg) ** 2,
            screen_x,
            screen_y,
            SCREEN_GLINT * self._light.screen,
        )
        box = lens.box_around(EYE_REGION @ scene.head.axes.T + eye.place.origin)
        camera = eye.place.inverse()
        draw_eye(
            self._picture,
            self._surface,
            lens.rays,
            box,
            eye.lids,
            ball,
            camera.axes,
            camera.origin,
            self._palette,
            self._fibres,
        )

    def _draw_cards(self, pieces: list[Piece]) -> None:
        lens = self._rig.lens
        boxes = [lens.box_around(piece.outline(5)) for piece in pieces]
        for left, top, right, bottom in boxes:
            self._beneath[top:bottom, left:right] = self._picture[top:bottom, left:right]
            self._coverage[top:bottom, left:right] = 0
        for piece, box in zip(pieces, boxes, strict=True):
            card, camera = piece.card, piece.place.inverse()
            normal = piece.place.axes[:, 2] * math.copysign(1, camera.origin[2])
            turned = normal + card.curvature * piece.place.axes[:, 0]
            shade, next_shade = (card.brightness * self._shade(np.array([normal, turned]))).tolist()
            cards.draw_card(
                self._picture,
                self._beneath,
                self._coverage,
                self._surface,
                lens.rays,
                box,
                card._replace(brightness=shade, brightness_per_mm=next_shade - shade),
                camera.axes,
                camera.origin,
                float(lens.focal_px),
            )
