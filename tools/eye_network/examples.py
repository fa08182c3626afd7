"""Labelled eye crops: an anatomy in a random pose, expression and light, behind spectacles and a camera."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM
from tools.eye_network.anatomy import Anatomy, Field, X, bump, draw_anatomy, noise, ramp
from tools.eye_network.ray_casting import STEP_MM, Lighting, Moment, Vector, cast

# Labels. In mm from the crop's centre: the limbus's centre, and the midpoint of the eye's corners.
# Then the sines of the head's turn; mm from the iris up and down to the lids; 1 if the iris shows.
IRIS, ANCHOR, HEAD, UPPER, LOWER, VISIBLE, LABELS = 0, 2, 4, 6, 7, 8, 9
# Each person's first views are calm and central, as a calibration's template is.
TEMPLATES, VIEWS, EXPOSURES = 2, 7, 2
_SIZE = (64, 112)
_V, _U = ((np.indices(_SIZE, np.float32).T - (np.array(_SIZE, np.float32) - 1) / 2) * STEP_MM).T
_TONES = (255 * np.log1p(np.arange(256) / 50) / math.log1p(255 / 50) + 0.5).astype(np.uint8)


def _vector(values: Field) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def _axes(matrix: Field) -> tuple[Vector, Vector, Vector]:
    return _vector(matrix[0]), _vector(matrix[1]), _vector(matrix[2])


def _toward(x: float, y: float) -> Field:
    """Axes by rows, after the shortest turn of z toward these angles in radians."""
    return np.asarray(Rotation.from_rotvec([-y, x, 0]).as_matrix().T)


def _lighting(rng: np.random.Generator) -> tuple[Lighting, Field]:
    """And the room that the cornea mirrors."""
    between, ambient = rng.uniform, rng.uniform(0.05, 0.75)
    light = Lighting(
        key=_vector(_toward(rng.uniform(-1.45, 1.45), rng.normal(-0.3, 0.45))[2]),
        key_power=1 - ambient,
        key_width=between(0.12, 0.8),
        fill=_vector(between(0, 0.5) * _toward(rng.normal(0, 0.8), rng.normal(-0.2, 0.7))[2]),
        ambient=ambient,
        shadow=float(np.clip(between(-0.5, 1.5), 0, 1)),
        gloss=between(0, 0.45) ** 2,
        shininess=between(3, 25),
        glint=max(between(-0.4, 1.8), 0) ** 2,
    )
    room = np.zeros((24, 36, 4), np.float32)
    room[..., 0] = between(0, 0.19) ** 2 * np.exp(between(0, 1.3) * noise(rng, (24, 36), 3, 3))
    for _ in range(rng.integers(7)):  # Screens, windows and lamps.
        row, column = rng.integers(4, 19), rng.integers(7, 26)
        room[row : row + rng.integers(1, 6), column : column + rng.integers(1, 7), 0] += (
            between(0.1, 0.8) ** 3
        )
    return light, room


def _lids(
    rng: np.random.Generator, anatomy: Anatomy, iris: Field, closure: float, mood: float, smile: float
) -> tuple[Field, float]:
    """The margins, for an iris at this place; and how far the upper lid has dropped."""
    upper_gain, lower_gain, inner_gain, outer_gain = anatomy.follow
    inner_x, outer_x = anatomy.corners[:, 0].tolist()
    along = ramp(X, inner_x, outer_x)
    corners = (inner_gain + (outer_gain - inner_gain) * along) * iris[1] + mood * along * rng.normal(0, 0.3)
    corners -= smile * (rng.uniform(0, 0.5) + rng.uniform(0, 0.8) * along)
    line = anatomy.line + corners * bump(X, 0, 24)
    drop = upper_gain * iris[1] + mood * rng.normal(0.25, 0.9)
    rise = mood * rng.normal(0, 0.4) + smile * rng.uniform(0.5, 2) - lower_gain * iris[1]
    bulge = rng.uniform(0, 0.9) * (bump(X, iris[0], 7) - bump(X, 0, 7))  # The cornea lifts the lid over it.
    lower = line + (anatomy.lower_mm - rise - closure) * anatomy.lower_arch
    upper = line - (anatomy.upper_mm - drop + bulge + mood * rng.normal(0, 0.03) * X) * anatomy.upper_arch
    upper = np.minimum(upper + closure * (lower - upper), lower)
    upper_move = upper - anatomy.line + anatomy.upper_mm * anatomy.upper_arch
    lower_move = lower - anatomy.line - anatomy.lower_mm * anatomy.lower_arch
    return np.vstack([upper, lower, upper_move, lower_move]).astype(np.float32), drop + 8 * closure


def render(
    rng: np.random.Generator,
    anatomy: Anatomy,
    posture: Field,
    lighting: tuple[Lighting, Field],
    *,
    calm: bool,
) -> tuple[Field, Field]:
    """A picture centred on the iris, and its labels. `posture` is the person's usual view of the camera."""
    spread, mood = (0.3, 0.3) if calm else (1.0, rng.choice([0.3, 1.0, 1.0]))
    ball, turn = anatomy.ball, posture + spread * rng.normal(0, (0.18, 0.13))
    view = _toward(*np.clip(turn, -0.7, 0.7))
    # A screen mostly lies below its camera, and an eye can turn only so far.
    gaze = np.clip(turn + (0.06, 0.2) + spread * rng.normal(0, (0.27, 0.18)), (-0.65, -0.45), (0.7, 0.6))
    eye = _toward(*gaze)
    iris = math.sqrt(ball.radius_mm**2 - ball.iris_radius_mm**2) * eye[2]
    closure = float(np.clip(rng.uniform(0, 2), 0, 1)) if not calm and rng.random() < 0.08 else 0.0
    smile = mood * rng.random() * (rng.random() < 0.5)
    lids, drop_mm = _lids(rng, anatomy, iris, closure, mood, smile)
    brow_x, brow_y, cheek_x, cheek_y = rng.normal(
        (0, 0, smile, -3 * smile), mood * np.array([1.2, 2.4, 0.6, 0.8])
    )
    pupil_x, pupil_y = rng.normal(0, 0.08, 2)
    curl = max(ball.lash_curl - 0.15 * drop_mm, -1.0)
    moment = Moment(rng.uniform(1, 3.6), pupil_x, pupil_y, brow_x, brow_y, cheek_x, cheek_y, curl)
    light, room = lighting
    picture = np.empty(_SIZE, np.float32)
    cast(
        picture,
        _vector(iris),
        _axes(view),
        _axes(eye),
        ball,
        moment,
        light,
        anatomy.shape,
        anatomy.texture,
        lids,
        room,
    )

    # The margins lie on the skin, a little in front of the iris.
    upper_y, lower_y = (float(np.interp(iris[0], X[0], lid)) for lid in lids[:2])
    depths = [
        math.sqrt(max((ball.radius_mm + 1.5) ** 2 - iris[0] ** 2 - y * y, 9)) for y in (upper_y, lower_y)
    ]
    upper, lower = (
        (np.array([iris[0], y, z]) - iris) @ view[1] for y, z in zip((upper_y, lower_y), depths, strict=True)
    )
    labels = np.zeros(LABELS, np.float32)
    labels[ANCHOR : ANCHOR + 2] = view[:2] @ (anatomy.corners.mean(axis=0) - iris)
    labels[HEAD : HEAD + 2] = view[:2, 2]
    labels[UPPER], labels[LOWER] = -upper, lower
    labels[VISIBLE] = np.clip((lower - upper - 1.5) / 2, 0, 1)
    return picture, labels


class Rims(NamedTuple):
    """A superellipse, in millimetres from the eye's corners."""

    x: float
    y: float
    width: float
    height: float
    power: float
    thick: float
    reflectance: float
    arm_y: float


def _rims(rng: np.random.Generator) -> Rims:
    between = rng.uniform
    thick = between(0.3, 1) if rng.random() < 0.6 else between(1, 2.5)
    size = between(20, 28), between(12, 21), between(2.2, 5)
    return Rims(rng.normal(1, 2.5), rng.normal(2, 3), *size, thick, between(0.1, 0.85) ** 4, between(2, 8))


def _spectacles(rng: np.random.Generator, picture: Field, truth: Field, rims: Rims) -> Field:
    between, (_, _, width, height, power, thick, reflectance, arm_y) = rng.uniform, rims
    x, y = (
        truth[ANCHOR : ANCHOR + 2] + 18 * truth[HEAD : HEAD + 2] + rng.normal(rims[:2], (0.7, 1.5))
    ).tolist()
    u, v = _U - x, _V - y
    outside = ((np.abs(u / width) ** power + np.abs(v / height) ** power) ** (1 / power) - 1) * height
    if rng.random() < 0.25:  # the rim's shadow
        picture = picture * (1 - between(0, 0.5) * bump(v + height, between(1, 9), between(1, 3)))
    if rng.random() < 0.4:
        du, dv = u - rng.normal(0, 11), v - rng.normal(-2, 8)
        du = du + between(-0.3, 0.3) * dv
        edge = np.minimum(between(1, 14) - np.abs(du), between(1, 8) - np.abs(dv))
        picture = picture + between(0.2, 0.9) ** 3 * ramp(edge, 0, between(0.4, 3)) * ramp(-outside, 0, 1)
    rim = ramp(np.abs(outside), thick + 0.3, thick - 0.3)
    rim = np.maximum(
        rim,
        ramp(np.abs(v + arm_y + truth[HEAD + 1] * (np.abs(u) - width)), thick + 0.3, thick - 0.3)
        * (outside > 0),
    )
    return np.asarray(picture + (reflectance - picture) * rim)


def expose(
    rng: np.random.Generator,
    picture: Field,
    truth: Field,
    rims: Rims | None,
    scale: float,
    pitch_mm: float,
    *,
    calm: bool,
) -> tuple[NDArray[np.uint8], Field]:
    """As the firmware would crop it from a camera's frame, after finding the iris only roughly."""
    between, labels = rng.uniform, truth.copy()
    picture = picture * np.float32(0.3 / picture.mean())
    picture *= np.exp(between(0, 0.25) * noise(rng, _SIZE, 40, 40) + rng.normal(0, 0.012) * _U)
    if rims:
        picture = _spectacles(rng, picture, truth, rims)
    if rng.random() < 0.06:  # a strand of hair
        picture *= 1 - between(0.3, 0.9) * bump(
            _U + rng.normal(0, 0.6) * _V, rng.normal(0, 14), between(0.3, 1.5)
        )
    if not calm and rng.random() < 0.05:  # Glare or a hand hides the iris.
        hidden = ramp(
            np.hypot((_U - rng.normal(0, 2)) / between(10, 30), _V / between(8, 20)), 1.2, between(0.6, 1.1)
        )
        picture += (
            between(0.05, 1.5) * np.exp(between(0, 0.3) * noise(rng, _SIZE, 12, 12)) - picture
        ) * hidden
        labels[VISIBLE] = 0
    pitch_mm *= between(0.85, 1.15)
    picture = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), pitch_mm * (0.7 + 1.3 * rng.random() ** 2))
    picture = picture + 0.25 * rng.random() ** 5  # flare
    grey = np.minimum(np.maximum(picture * between(0.35, 1.3) ** 2, 1e-4) ** between(0.38, 0.65), 1.0)

    # The camera's own pixels, with their noise and sharpening.
    size = round(_SIZE[1] * STEP_MM / pitch_mm), round(_SIZE[0] * STEP_MM / pitch_mm)
    grey = cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR)
    speckle = cv2.GaussianBlur(rng.standard_normal(grey.shape, np.float32), (3, 3), between(0.3, 0.8))
    grey = grey + (0.001 if calm else 0.003) * 7 ** rng.random() ** 2 * speckle
    grey = grey + max(between(-1, 1), 0) * (grey - cv2.GaussianBlur(grey, (0, 0), 1.2))
    frame = np.clip(255 * grey, 0, 255).astype(np.uint8)
    if rng.random() < 0.3:
        packed = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, int(between(65, 95))])[1]
        frame = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))

    roll = rng.normal(0, 0.02)
    scale *= rng.normal(1, 0.02) * math.sqrt(
        1 - truth[HEAD] ** 2
    )  # The firmware's scale foreshortens with yaw.
    turn = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    centre = np.clip(rng.normal(0, 0.5 if rng.random() < 0.8 else 1.6, 2), -3.5, 3.5)
    per_mm = np.array(size) / _SIZE[::-1] / STEP_MM
    linear = per_mm[:, None] * turn * scale * CROP_STEP_MM
    first = (
        (np.array(size) - 1) / 2 + per_mm * centre - linear @ [(CROP_COLUMNS - 1) / 2, (CROP_ROWS - 1) / 2]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = _TONES[
        cv2.warpAffine(
            frame,
            np.column_stack([linear, first]),
            (CROP_COLUMNS, CROP_ROWS),
            flags=flags,
            borderMode=cv2.BORDER_REPLICATE,
        )
    ]
    if rng.random() < 0.15:  # The firmware blanks what the strip hides.
        end = rng.integers(2, CROP_ROWS // 2 - 4)
        crop[:end] = crop[end].mean()
    for at in (IRIS, ANCHOR):
        labels[at : at + 2] = (truth[at : at + 2] - centre) @ turn / scale
    labels[HEAD : HEAD + 2] = truth[HEAD : HEAD + 2] @ turn
    labels[UPPER : LOWER + 1] /= scale
    return crop, labels


def film_person(seed: int) -> tuple[NDArray[np.uint8], Field]:
    """Crops and labels, by view and exposure."""
    rng = np.random.default_rng([seed, 14])
    anatomy, posture = draw_anatomy(rng), rng.normal((0, -0.12), (0.06, 0.2))
    rims, scale = _rims(rng) if rng.random() < 0.55 else None, rng.uniform(0.88, 1.13)
    pitch_mm = 0.55 + 1.3 * rng.random() ** 3  # of the camera's pixels, on the face
    lightings = [_lighting(rng) for _ in range(VIEWS - 1)]
    examples = []
    for index, lighting in enumerate([*lightings, lightings[0]]):
        view = render(rng, anatomy, posture, lighting, calm=index < TEMPLATES)
        examples += [
            expose(rng, *view, rims, scale, pitch_mm, calm=index < TEMPLATES) for _ in range(EXPOSURES)
        ]
    crops, labels = zip(*examples, strict=True)
    return np.reshape(crops, (VIEWS, EXPOSURES, CROP_ROWS, CROP_COLUMNS)), np.reshape(
        labels, (VIEWS, EXPOSURES, -1)
    )
