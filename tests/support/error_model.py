"""A camera, a mapper and its training as an error model, which docs/internals/faults.md states."""

import json
import math
import struct
from types import SimpleNamespace

import numpy as np

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.training.samples import SETTLE_S, Training
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.formats.reading import BLINK, EYES_LOST, TRACKING, UNCALIBRATED, Reading
from gazelet_firmware.tracking.correction import Correction
from gazelet_firmware.tracking.gaze.fixation_filter import FixationFilter

SCREEN, DEGREE_PX = Screen(1920, 1080), 38
FRAME_S, REACTION_S = 1 / 15, 0.3
OBSERVATION = struct.Struct("<4d")  # uncalibrated x and y, the slip in mm, and whether the lids are very low
SLIP_DEG_PER_MM, DRIFT_MM, UNREADABLE_MM = 1.0, 3.0, 6.0


class Body(Camera):
    """Gives the tracker what it would have measured, in place of a picture."""

    live = False

    def __init__(self, chance, moves_head):
        self.chance, self.time_s = chance, 0.0
        self.wander_px = DEGREE_PX * (0.4 if moves_head else 0.1)
        self.gain_spread = 0.03 if moves_head else 0.06  # a still head's calibration knows no other place
        self.offset = self.light_offset = self._wander = 0j
        self.gains, self.slip_mm, self.lids = (0.0, 0.0), 0.0, "open"
        self.noise_px, self.lost_share = 0.3 * DEGREE_PX, 0.0
        self._phases = [chance.uniform(0, math.tau) for _ in range(4)]
        self._gaze = self._target = complex(960, 540)
        self._arrives_s = self._opens_s = 0.0

    def look_at(self, x, y):
        self._target, self._arrives_s = complex(1920 * x, 1080 * y), self.time_s + REACTION_S

    def shut_eyes(self, seconds):
        self._opens_s = max(self._opens_s, self.time_s + seconds)

    def scatter(self, spread_px):
        return complex(self.chance.gauss(0, spread_px), self.chance.gauss(0, spread_px))

    def step(self, least_deg, most_deg):
        return DEGREE_PX * self.chance.uniform(least_deg, most_deg) * 1j ** self.chance.uniform(0, 4)

    def read(self, timeout_s):
        self.time_s += FRAME_S
        self._gaze = self._target if self.time_s >= self._arrives_s else self._gaze
        if self.chance.random() < FRAME_S / 4:
            self.shut_eyes(0.15)
        self._wander += self.scatter(self.wander_px * math.sqrt(FRAME_S / 3)) - self._wander * FRAME_S / 3
        x, y, (a, b, c, d) = self._gaze.real, self._gaze.imag, self._phases
        ripple = 16 * complex(
            math.sin(x / 200 + a) * math.sin(y / 170 + b), math.sin(x / 200 + c) * math.sin(y / 170 + d)
        )
        down_deg = SLIP_DEG_PER_MM * self.slip_mm + 1.5 * (self.lids != "open")
        gaze = (
            self._gaze + self.offset + self.light_offset + self._wander + ripple + self.scatter(self.noise_px)
        )
        gaze += complex(self.gains[0] * (x - 960), self.gains[1] * (y - 540) + DEGREE_PX * down_deg)
        state = (
            BLINK
            if self.time_s < self._opens_s
            else EYES_LOST
            if self.chance.random() < self.lost_share
            else None
        )
        observation = OBSERVATION.pack(gaze.real, gaze.imag, self.slip_mm, self.lids == "very low")
        return SimpleNamespace(captured_ns=round(self.time_s * 1e9), state=state, observation=observation)


class Mapper:
    screen_width_px, screen_height_px = SCREEN.width_px, SCREEN.height_px

    def __init__(self, blob):
        self.rows, self.slip_mm, self.low_lids = json.loads(blob)

    def map(self, observation):
        """The state, the gaze and the drift score."""
        x, y, slip_mm, low_lids = OBSERVATION.unpack(observation)
        slip_mm = abs(slip_mm - self.slip_mm)
        state = BLINK if low_lids > self.low_lids else EYES_LOST if slip_mm > UNREADABLE_MM else TRACKING
        return state, tuple(a * x + b * y + c for a, b, c in self.rows), slip_mm / DRIFT_MM


class Tracker:
    eyes = "auto"

    def __init__(self, method, blob=b""):
        self.method, self.model = method, Mapper(blob) if blob else None
        self.correction = self.model and Correction(SCREEN.width_px, SCREEN.height_px)
        self._filter, self._drift_score = FixationFilter(0.3 * DEGREE_PX), 0.0

    def reset(self):
        self._filter.reset()

    def observation(self):
        return self._observation

    def process(self, frame):
        reading, time_ns = Reading(frame.captured_ns), frame.captured_ns
        reading.state, self._observation = (
            frame.state or UNCALIBRATED,
            b"" if frame.state else frame.observation,
        )
        if not frame.state:
            reading.left_x = reading.left_y = 100.0
        if self.model and not frame.state:
            reading.state, gaze, drift_score = self.model.map(frame.observation)
            self._drift_score += (drift_score - self._drift_score) * FRAME_S / 3
            if reading.state == TRACKING:
                reading.raw_x, reading.raw_y = gaze = self.correction.apply(*gaze, time_ns, self._drift_score)
                reading.x, reading.y = self._filter.update(*gaze, time_ns)
        reading.drifted = bool(self.model) and self._drift_score > self.correction.drift_limit
        return reading


def train(sample_set, eyes="auto"):
    shown_s, rows = {}, []
    for sample in sample_set.samples:
        target = sample.target_x, sample.target_y
        if sample.time_s - shown_s.setdefault(target, sample.time_s) >= SETTLE_S and sample.observation:
            rows.append(OBSERVATION.unpack(sample.observation) + target)
    if not rows:
        raise GazeletError("No eyes were found.")
    table = np.array(rows)
    fit, *_ = np.linalg.lstsq(np.column_stack([table[:, :2], np.ones(len(table))]), table[:, 4:])
    model = json.dumps([fit.T.tolist(), *table[-1, 2:4]]).encode()
    return Training(model, len(rows), {}, len(shown_s), 1, 0, (), ())


def gaze_of(model, observations, times_s=()):
    mapped = (Mapper(model).map(each) if each else (EYES_LOST, None, 0) for each in observations)
    return [gaze if state == TRACKING else None for state, gaze, _ in mapped]


def befall(body, event):
    chance = body.chance
    if event == "slip":
        body.slip_mm = chance.uniform(0, 7)
    elif event == "repositioning":
        body.offset, body.gains = body.step(0, 5), tuple(chance.gauss(0, body.gain_spread) for _ in range(2))
    elif event == "light":
        body.light_offset = body.step(0, 2)
        body.noise_px, body.lost_share = DEGREE_PX * chance.uniform(0.2, 0.5), chance.uniform(0, 0.1)
    elif event == "tired lids":
        body.lids = chance.choice(("low", "low", "very low"))
