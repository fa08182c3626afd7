"""One picture of all that is painted on the body: the face from the front, and swatches below it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazelet.simulator.geometry import Floats
from gazelet.simulator.people import Person

Field = NDArray[np.floating[Any]]

TEXELS_PER_MM = 2.0
LEFT_MM, TOP_MM, RIGHT_MM, SWATCHES_MM, BOTTOM_MM = -140, -115, 140, 130, 350
# The middles of the swatches.
HAIR_MM, NECK_MM, SHIRT_MM, EAR_MM = (-93, 240), (0, 250), (93, 240), (0, 148)


def bump(values: Field, centre: float | Field, width: float | Field) -> NDArray[Any]:
    return np.asarray(np.exp(-np.minimum(((values - centre) / width) ** 2, 30)))


def ramp(values: Field, start: float, end: float) -> NDArray[Any]:
    share = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def paint_complexion(person: Person) -> Floats:
    """Linear RGB reflectance, with the shade of creases and hollows painted in."""
    random = np.random.default_rng([person.seed, 1])
    x = _texels(LEFT_MM, RIGHT_MM)[None, :]
    face = _skin(person, x, _texels(TOP_MM, SWATCHES_MM)[:, None], random)
    swatches = _swatches(person, x, _texels(SWATCHES_MM, BOTTOM_MM)[:, None], random)
    return np.ascontiguousarray(np.concatenate([face, swatches], axis=1).transpose(1, 2, 0), np.float32)


def _skin(person: Person, x: Field, y: Field, random: np.random.Generator) -> Field:
    face, side = person.face, np.abs(x)
    outward = side - person.eyes.spacing_mm / 2
    mottle = 0.03 * _grain(random, x, y, 9, 9) + 0.02 * _grain(random, x, y, 2.5, 2.5)
    pores = _grain(random, x, y, 0.9, 0.9)
    picture = _colour(face.skin) * (1 + mottle + 0.025 * pores)
    nose_tip = 0.7 * bump(x, 0, 12) * bump(y, face.nose_length_mm - 10, 10)
    flush = bump(side, 42, 17) * bump(y, 33, 16) + nose_tip
    picture *= 1 + _colour((0.06, -0.08, -0.06)) * flush
    hollow = 0.30 * bump(outward, -1, 19) * bump(y, -3, 12) + 0.2 * bump(outward, -15, 6) * bump(y, -2, 11)
    hollow += 0.10 * bump(y, 12 - outward**2 / 45, 2.2) * bump(outward, -3, 12)
    picture *= 1 - _colour((0.95, 1.05, 1.0)) * hollow
    for _ in range(random.integers(1, 6)):
        size = random.uniform(0.6, 1.2)
        picture *= 1 - 0.4 * bump(x, random.uniform(-60, 60), size) * bump(y, random.uniform(15, 95), size)
    beard = ramp(y - face.nose_length_mm + side**2 / 260 - 16 * bump(side, 32, 14), 0, 12)
    _blend(picture, face.hair, face.stubble * beard * np.clip(0.8 + 0.3 * pores, 0, 1.5))
    _nose(picture, person, side, y)
    _mouth(picture, person, x, y, random)

    _brows(picture, person, outward, y, _grain(random, x, y, 1.6, 0.5))
    _scalp(picture, person, x, y, random)
    if person.mask:
        _mask(picture, person, side, y)
    return np.asarray(picture)


def mask_cover(person: Person, side: Field, y: Field, edge_mm: float = 2.0) -> NDArray[Any]:
    """1 under the mask and 0 on bare skin. `side` is the distance from the face's midline."""
    if person.mask == "cloth":
        return np.asarray(ramp(y - 12 - 14 * np.tanh(side / 35), 0, edge_mm) * ramp(-side, -66, -64))
    edge = np.minimum(9 + 0.45 * y - side, np.minimum(y, person.face.mouth_mm + 28 - y))
    return ramp(np.minimum(edge, 40 - side), 0, edge_mm)


def _mask(picture: Field, person: Person, side: Field, y: Field) -> None:
    if person.mask == "cloth":
        _blend(picture, (0.6,) * 3, bump(y, 28 - 0.4 * (side - 64), 1.5) * (side > 62))
        pleats = 0.9 + 0.1 * np.sin(0.45 * y - side**2 / 900)
        picture += (_colour((0.36, 0.48, 0.58)) * pleats - picture) * mask_cover(person, side, y)
        return
    forehead_strap, cheek_strap = np.abs(y + 45), np.abs(y - 84 + 0.4 * side) + 20 * (side < 35)
    _blend(picture, (0.03,) * 3, ramp(-np.minimum(forehead_strap, cheek_strap), -8, -6))
    _blend(picture, (0.45,) * 3, np.maximum(mask_cover(person, side, y), (side < 6) * (np.abs(y + 22) < 26)))
    _blend(picture, (0.2,) * 3, ramp(-np.hypot(side, np.minimum(y - 62, 0)), -12, -10))  # the hose


def _brows(picture: Field, person: Person, outward: Field, y: Field, hairs: Field) -> None:
    face = person.face
    arch = -face.brow_mm - 2 + (outward - 6) ** 2 / np.where(outward > 6, 70, 220)
    thickness = face.brow_thickness_mm * (1.1 - 0.65 * ramp(outward, 0, 26))
    brow = 1 - ramp(np.abs(y - arch) / thickness + 0.1 * hairs, 0.4, 1.4)
    brow *= ramp(outward, -22, -12) * ramp(-outward, -26, -16)
    _blend(picture, np.multiply(face.hair, 0.45), np.clip(brow * (0.88 + 0.06 * hairs), 0, 1))


def _scalp(picture: Field, person: Person, x: Field, y: Field, random: np.random.Generator) -> None:
    """Hair that fans out from a parting."""
    face, side = person.face, np.abs(x)
    from_parting = x - random.uniform(-28, 28)
    fan = np.arctan2(from_parting, y + 92 + 0.5 * np.abs(from_parting)) + 0.006 * from_parting
    places = np.linspace(-4, 4, 700)
    strands = np.interp(fan, places, random.standard_normal(places.size)).astype(np.float32)
    locks = np.interp(fan, places[::9], random.standard_normal(places[::9].size)).astype(np.float32)
    strands = 0.6 * strands + 0.3 * _grain(random, x, y, 1.2, 3)
    forehead = (side / (face.half_width_mm - 4)) ** 3.2 + (np.maximum(-y, 0) / face.hairline_mm) ** 3.2
    forehead += 0.5 * np.tanh(np.abs(from_parting) / 35) * ramp(-y, 5, 50) + 0.04 * (strands + locks) - 0.1
    ends = ramp(y, 45, 85) if face.long_hair else ramp(y - 0.9 * np.maximum(side - 88, 0), 2, 20)
    picture *= 1 - 0.25 * ramp(forehead, 0.7, 1.2) * ramp(-y, -20, 10)
    picture += (_hair(person, strands, locks) - picture) * ramp(forehead, 1.05, 1.35) * (1 - ends)


def _nose(picture: Field, person: Person, side: Field, y: Field) -> None:
    base, half_width = person.face.nose_length_mm, person.face.nose_half_width_mm
    wing = np.hypot((side - half_width + 7) / 7.5, (y - base + 6.5) / 7)
    shade = 0.28 * bump(wing, 1, 0.22) * ramp(side, half_width - 8, half_width - 1)
    shade += 0.22 * bump(side, 0, half_width * 0.85) * bump(y, base + 0.5, 3.5)
    fold = half_width + 2 + 13 * np.tanh((y - base + 6) / 20)
    shade += 0.11 * bump(side, fold, 2.6) * bump(y, base + 8, 14)
    shade += 0.07 * bump(side, 0, 3) * bump(y, base + 10, 6)
    nostril = np.hypot((side - half_width * 0.52) / 4.2, (y - base + 4.6 + 0.12 * (side - 9)) / 2.7)
    picture *= (1 - shade) * (1 - _colour((0.86, 0.92, 0.92)) * (1 - ramp(nostril, 0.55, 1.25)))


def _mouth(picture: Field, person: Person, x: Field, y: Field, random: np.random.Generator) -> None:
    face = person.face
    along = x / face.mouth_half_width_mm
    fullness = np.maximum(1 - along**2, 0)
    below = y - face.mouth_mm + random.uniform(0.5, 2.5) * np.minimum(along**2, 1.3) - 0.7 * bump(x, 0, 5)
    upper = face.lip_mm * (0.8 * fullness - 0.15 * bump(x, 0, 3.5))
    inside = np.minimum(below + upper, face.lip_mm * fullness**0.8 - below)
    lips = ramp(inside, -0.7, 0.9) * (1 - ramp(np.abs(along), 0.92, 1.05))
    picture *= 1 + (_colour((0.86, 0.55, 0.66)) * (0.8 + 0.2 * ramp(below, -1, 2)) - 1) * lips
    picture *= 1 + 0.06 * lips * _grain(random, x, y, 0.9, 5)
    line = 0.8 * bump(below, 0, 0.9) * (1 - ramp(np.abs(along), 0.97, 1.08))
    corners = 0.4 * bump(np.abs(along), 0.98, 0.1) * bump(below, 0, 2.2)
    picture *= (1 - line) * (1 - corners) * (1 - 0.2 * bump(x, 0, 16) * bump(below, face.lip_mm + 3.5, 3.5))


def _swatches(person: Person, x: Field, y: Field, random: np.random.Generator) -> Field:
    grain = _grain(random, x, y, 0.8, 2)
    under_chin = 0.3 + 0.5 * ramp(
        y - NECK_MM[1] + 120 + x**2 / 40, person.face.chin_mm - 15, person.face.chin_mm + 50
    )
    ear = 0.8 - 0.4 * bump(np.hypot((x - EAR_MM[0] - 1) / 9, (y - EAR_MM[1]) / 14), 0.45, 0.3)
    skin = _colour(person.face.skin) * (1 + 0.02 * grain) * np.where(y < EAR_MM[1] + 18, ear, under_chin)
    shirt = _colour(person.shirt) * (1 + 0.03 * grain + 0.09 * _grain(random, x, y, 5, 25))
    if person.striped_shirt:
        shirt = 0.25 * shirt + 0.7 * ramp(np.sin(y * np.pi / random.uniform(2, 4)), -0.3, 0.3)
    hair = _hair(person, _grain(random, x, y, 0.6, 14), _grain(random, x, y, 2, 25))
    hair *= 1 - 0.6 * bump(x, HAIR_MM[0], 14) * ramp(y, HAIR_MM[1], HAIR_MM[1] + 25)
    return np.where(x < -46, hair, np.where(x > 46, shirt, skin))


def _hair(person: Person, strands: Field, locks: Field) -> Field:
    return np.asarray(_colour(person.face.hair) * np.exp(0.25 * strands + 0.2 * locks))


def _texels(start_mm: float, end_mm: float) -> Floats:
    return np.arange(start_mm, end_mm, 1 / TEXELS_PER_MM, dtype=np.float32)


def _grain(random: np.random.Generator, x: Field, y: Field, width_mm: float, height_mm: float) -> Field:
    """Smooth noise of about unit variance, with specks of this size."""
    shape = (round(y.size / TEXELS_PER_MM / height_mm), round(x.size / TEXELS_PER_MM / width_mm))
    coarse = random.standard_normal(shape, np.float32)
    return np.asarray(cv2.resize(coarse, (x.size, y.size), interpolation=cv2.INTER_CUBIC), np.float32)


def _colour(rgb: ArrayLike) -> Floats:
    return np.asarray(rgb, np.float32)[:, None, None]


def _blend(picture: Field, rgb: ArrayLike, share: Field) -> None:
    picture += (_colour(rgb) - picture) * share
