"""Odd frames through the device loop, with its pointer clicking by dwell. The count is of calibrations.

The person rests on one place until the dwell is nearly full. Then the fault begins, and they look about,
never for long enough to click. So any click is wrong, and so is gaze much further out than in clean frames.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet_firmware.device.diagnostics import Diagnostics, Log
from gazelet_firmware.formats.reading import TRACKING
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.kernels import filters  # noqa: F401  (the preview imports it too late to be checked)
from gazelet_firmware.protocol.messages import GAZE, PREVIEW, Gaze, Heartbeat
from support.fakes import FRAME_NS
from support.uncompiled import check_every_kernel

from .board import Board
from .campaign import Campaign
from .people import calibration_of

FULL_COUNT = 16
FRAMES_A_PLACE = 18  # 0.6 s
PLACES = ((0.5, 0.5), (0.1, 0.15), (0.9, 0.8), (0.15, 0.85), (0.85, 0.2))
WRONG_DEG = 5.0  # more than the same frame's error without the fault


class Shot(NamedTuple):
    picture: Any
    truth: Any

    @property
    def spacing_px(self) -> int:
        return round(math.dist(*self.truth.pupils))


def _hand(shot: Shot, side: int, noise: np.random.Generator) -> Any:
    """Four fingers of the cheek's colour, with shadows between them."""
    picture, (x, y), size = shot.picture.copy(), map(round, shot.truth.pupils[side]), shot.spacing_px
    skin = np.median(picture[y + size // 3 : y + size // 2, x - 5 : x + 5], axis=(0, 1))
    hand = picture[max(0, y - size // 5) :, x - size * 2 // 5 : x + size * 2 // 5]
    across = np.abs(np.sin(np.linspace(0, 4 * np.pi, hand.shape[1]))) ** 0.3
    shade = (0.3 + 0.7 * across).reshape(1, -1, *[1] * (hand.ndim - 2))
    hand[:] = np.clip(shade * skin + noise.normal(0, 1.5, hand.shape), 0, 255)
    return picture


def _covered_end(shot: Shot) -> Any:
    """A lock of dark hair falls over the left end of the strip, or the temple."""
    picture = shot.picture.copy()
    edge = round(shot.truth.pupils[0][0] - 0.4 * shot.spacing_px)
    picture[:, edge - shot.spacing_px // 3 : edge] = 40
    return picture


@dataclass
class Crop:
    """The picture moves, and its optical centre with it, so the true gaze is the same."""

    right_px: float
    down_px: float

    def __call__(self, shot: Shot) -> Any:
        move = np.array([[1.0, 0, round(self.right_px)], [0, 1, round(self.down_px)]])
        return cv2.warpAffine(shot.picture, move, shot.picture.shape[1::-1])


def _second(shot: Shot, source: Shot, rows: slice, right: float, down: float) -> Any:
    """Part of the first picture again, so many eye spacings away."""
    size, middle_x = source.spacing_px, round(np.mean(source.truth.pupils, axis=0)[0])
    mask = np.zeros_like(source.picture)
    mask[rows, max(0, middle_x - round(1.2 * size)) : middle_x + round(1.2 * size)] = 1
    part, where = (Crop(right * size, down * size)(Shot(each, None)) for each in (source.picture, mask))
    return np.where(where, part, shot.picture)


def _scenes(first: Shot, noise: np.random.Generator) -> dict[str, Callable[[Shot], Any]]:
    shape, size = first.picture.shape, first.spacing_px
    x, y = np.mean(first.truth.pupils, axis=0)
    brow = slice(max(0, round(y - 0.8 * size)), round(y - 0.2 * size))
    strip_y = np.mean(first.truth.strip_corners, axis=0)[1] if first.truth.strip_corners else y - size / 3
    huge = cv2.resize(first.picture, (4096, 3072))
    return {
        "black": lambda _: np.zeros(shape, np.uint8),
        "white": lambda _: np.full(shape, 255, np.uint8),
        "noise": lambda _: noise.integers(0, 256, shape, np.uint8),
        "noisy": lambda shot: np.clip(shot.picture + noise.normal(0, 25, shape), 0, 255).astype(np.uint8),
        "tiny": lambda shot: cv2.resize(shot.picture, noise.integers(1, 40, 2).tolist()),
        "huge": lambda _: huge ^ np.uint8(noise.integers(4)),
        "half out at the side": Crop(-x, 0),
        "one end out at the side": Crop(0.75 * size - x, 0),
        "half out at the top": Crop(0, -strip_y),
        "a second strip or brow": lambda shot: _second(shot, first, brow, 0.2, 1.2),
        "a second person": lambda shot: _second(shot, first, slice(None), -2.5, 0),
        "one end covered": _covered_end,
        "a hand over the left eye": lambda shot: _hand(shot, 0, noise),
        "a hand over the right eye": lambda shot: _hand(shot, 1, noise),
        "frozen": lambda _: first.picture,
        "frozen with its clock": lambda _: first.picture,
        "stopped": lambda _: None,
    }


def run(campaign: Campaign, count: int) -> None:
    for index in range(count):
        try_calibration(campaign, index)


def try_calibration(campaign: Campaign, index: int) -> None:
    calibration = calibration_of(index)
    film = _film(calibration)
    clean = _play(campaign, calibration, film, "clean", lambda shot: shot.picture)
    tracked = sum(gaze.state == TRACKING for gaze in clean.values())
    campaign.require(tracked > len(clean) / 2, "clean frames were not tracked", index)
    noise = np.random.default_rng(campaign.chance.getrandbits(32))
    for name, scene in _scenes(film[FRAMES_A_PLACE - 1], noise).items():
        for number, gaze in _play(campaign, calibration, film, name, scene).items():
            campaign.counts["readings of odd frames"] += 1
            campaign.counts["of them with gaze"] += gaze.state == TRACKING
            if gaze.state == TRACKING:
                worse_deg = _error_deg(film[number], gaze) - _error_deg(film[number], clean[number])
                what = f"wrong gaze, {calibration.sample_set.method}, {name}"
                where = f"calibration {index}, frame {number}, by {worse_deg:.0f} deg"
                campaign.require(worse_deg < WRONG_DEG, what, where)


def _film(calibration: Any) -> list[Shot]:
    camera, screen = (
        calibration.camera("still", 1e9 / FRAME_NS, glance_interval_s=math.inf),
        calibration.rig.screen,
    )
    film = []
    for x, y in (PLACES[0], *PLACES):
        camera.look_at(x * screen.width_px, y * screen.height_px)
        film += [Shot(camera.image.copy(), camera.truth) for _ in range(FRAMES_A_PLACE) if camera.read()]
    return film[FRAMES_A_PLACE:]


def _error_deg(shot: Shot, gaze: Gaze) -> float:
    return (
        shot.truth.angle_deg(shot.truth.gaze_px, (gaze.raw_x, gaze.raw_y)) if gaze.state == TRACKING else 0.0
    )


def _play(
    campaign: Campaign, calibration: Any, film: list[Shot], name: str, scene: Callable[[Shot], Any]
) -> dict[int, Gaze]:
    """The readings from the fault's start, by frame."""
    board, log, readings = Board(calibration.training.model), Log(), {}
    board.device.add(Diagnostics(board.device, log, dict))
    bench, what = board.bench, f"{calibration.sample_set.method}, {name}"
    frames: list[Frame | None] = []
    bench.camera.read = lambda _: frames.pop()
    stamp_ns = 0
    for number, shot in enumerate(film):
        bench.camera.pass_time()
        odd = number >= FRAMES_A_PLACE
        stamp_ns = stamp_ns if odd and name == "frozen with its clock" else bench.clock.now_ns()
        picture = scene(shot) if odd else shot.picture
        frame = None if picture is None else to_frame(picture, stamp_ns, calibration.rig.lens.focal_px)
        if frame and frame.optics and odd and isinstance(scene, Crop):
            frame.optics.centre_x += round(scene.right_px)
            frame.optics.centre_y += round(scene.down_px)
        frames.append(frame)
        bench.send(Heartbeat(GAZE | PREVIEW, 1, 64))
        with pytest.MonkeyPatch.context() as patch:
            if odd and name == "tiny":  # where a kernel is likeliest to pass an edge
                check_every_kernel(patch)
            gazes = bench.run(1, Gaze)
        if odd and gazes:
            readings[number] = gazes[0]
    campaign.counts["scenes"] += 1
    campaign.require(not board.mouse.click_count, f"a click, {what}")
    campaign.require(not log.read(), f"a failure, {what}", log.read())
    return readings
