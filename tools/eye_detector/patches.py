"""The eye detector's labelled patches, from drawn eyes, rendered eyes and clutter."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from gazelet.records.frames import to_frame
from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM
from gazelet_firmware.imaging.patch import Patch
from gazelet_firmware.tracking.eyes import detector
from gazelet_firmware.tracking.eyes.proposals import Proposals
from tools.eye_detector import drawing
from tools.eye_detector.drawing import Drawing, Field
from tools.eye_network import examples

Patches = tuple[NDArray[np.uint8], Field]  # grey levels; the wanted outputs, then how much each counts

_OPEN_MM, _SHUT_MM = 2.7, 1.6  # between the lids
_ABOVE_LASHES_MM = 3.0  # A shut eye is placed about where its iris would be.
_PUPIL_MM = (-0.3, -0.2)  # A pupil lies a little toward the nose and above the iris's centre.
_SIDE = 256  # of a picture of clutter or reflections
_GREY_OF_TONE = np.rint(50 * np.expm1(np.arange(256) / 255 * math.log1p(255 / 50))).astype(np.uint8)


def _target(eye: Drawing) -> tuple[float, float]:
    if sum(eye.lids) > _SHUT_MM:
        return eye.iris
    return eye.middle, eye.iris[1] + eye.lids[1] - _ABOVE_LASHES_MM


def _labels(eye: Drawing, x: float, y: float, turn: float, scale: float) -> list[float]:
    """Borderline cases count for nothing."""
    is_open, is_shut = sum(eye.lids) > _OPEN_MM, sum(eye.lids) <= _SHUT_MM
    right, down = _target(eye)[0] - x, _target(eye)[1] - y
    cos, sin = math.cos(turn) / scale, math.sin(turn) / scale
    move = (right * cos + down * sin, down * cos - right * sin)
    reach = math.inf if eye.covered else math.hypot(right * (1 if is_open else 0.5), down)
    near, on_eye = reach < 6, reach < 3.5
    pull = near * (1.0 if is_open else 0.25) * (1.0 if on_eye else 0.4)
    lids = on_eye * is_open / 4
    wanted = [*move, on_eye, is_shut, eye.lids[0] / scale, eye.lids[1] / scale, 1.0]
    return [*wanted, pull, pull, on_eye or not near, near * (is_open + 2 * is_shut), lids, lids, on_eye / 4]


def _cut(rng: np.random.Generator, eye: Drawing, places: Iterable[Field], mm: float = 1.0) -> Patches:
    """By the firmware's own kernel, from a picture with pixels of `mm`."""
    frame, patch, pixels, labels = to_frame(eye.grey, 0), Patch(detector.COLUMNS, detector.ROWS), [], []
    for x, y in np.array(list(places)).tolist():
        turn, scale = rng.normal(0, 0.07), math.exp(rng.normal(0, 0.07))
        patch.cut(frame, x / mm, y / mm, scale * math.cos(turn) / mm, scale * math.sin(turn) / mm)
        pixels.append(np.array(patch.pixels, np.uint8))
        labels.append(_labels(eye, x, y, turn, scale))
    return np.array(pixels), np.array(labels, np.float32)


def _around(rng: np.random.Generator, eye: Drawing, spreads_mm: tuple[float, ...]) -> Field:
    return np.asarray(
        _target(eye) + np.outer(spreads_mm, (1.0, 0.75)) * rng.normal(size=(len(spreads_mm), 2))
    )


def _proposed(rng: np.random.Generator, proposals: Proposals, grey: NDArray[np.uint8], count: int) -> Field:
    """Near the places that the firmware would try."""
    proposals.survey(to_frame(grey, 0), (grey.shape[1] - 1) / 2, (grey.shape[0] - 1) / 2, 1.0, 0.0)
    places = np.reshape(list(islice(iter(proposals.take, None), count)), (-1, 2))
    return np.asarray(places + rng.normal(0, 0.7, places.shape))


def drawn(rng: np.random.Generator, count: int) -> Iterator[Patches]:
    proposals = Proposals(44, 38)
    for _ in range(count):
        eye = drawing.draw(rng)
        anywhere = rng.uniform((14, 9), (drawing.COLUMNS - 14, drawing.ROWS - 9), (3, 2))
        near = _around(rng, eye, (0.6, 1.2, 2.0, 3.0))
        yield _cut(rng, eye, [*near, *anywhere, *_proposed(rng, proposals, eye.grey, 6)])


def rendered(rng: np.random.Generator, crops: NDArray[np.uint8], labels: Field) -> Iterator[Patches]:
    """From the eye networks' examples, some of them as a far camera would see them."""
    centre = CROP_STEP_MM * (np.array([CROP_COLUMNS, CROP_ROWS]) - 1) / 2
    for crop, truth in zip(
        crops.reshape(-1, CROP_ROWS, CROP_COLUMNS), labels.reshape(-1, examples.LABELS), strict=True
    ):
        grey = _GREY_OF_TONE[crop]
        if rng.random() < 0.2:
            share = rng.uniform(0.35, 0.6)
            size = round(share * CROP_COLUMNS), round(share * CROP_ROWS)
            grey = cv2.resize(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), crop.shape[::-1])
        x, y = (centre + truth[examples.IRIS : examples.IRIS + 2] + _PUPIL_MM).tolist()
        lids = float(truth[examples.UPPER]), float(truth[examples.LOWER])
        covered = truth[examples.VISIBLE] == 0 and sum(lids) > _SHUT_MM
        eye = Drawing(grey, (x, y), float(centre[0] + truth[examples.ANCHOR]), lids, covered)
        near = _around(rng, eye, (0.6, 1.5, 3.0) * (1 if sum(lids) > 2 * _OPEN_MM else 2))
        yield _cut(rng, eye, [*near, centre + rng.uniform(-1, 1, 2) * (14, 9)], CROP_STEP_MM)


def clutter(rng: np.random.Generator, count: int) -> Iterator[Patches]:
    proposals = Proposals(_SIDE - 16, _SIDE - 16)
    for _ in range(count):
        grey = drawing.draw_leaves(rng, _SIDE)
        yield _cut(rng, Drawing(grey, (0, 0), 0, (0, 0), covered=True), _proposed(rng, proposals, grey, 300))


def reflections(rng: np.random.Generator, count: int) -> Field:
    """A thousand patches from each of so many pictures."""
    patches = []
    for _ in range(count):
        light = drawing.draw_reflections(rng, _SIDE)
        windows = np.lib.stride_tricks.sliding_window_view(light, (detector.ROWS, detector.COLUMNS))
        rows, columns = rng.integers(windows.shape[:2], size=(1000, 2)).T
        patches.append(windows[rows, columns].reshape(1000, -1))
    return np.concatenate(patches)
