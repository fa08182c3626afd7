"""Scripted gaze, with the truth about it."""

import math
import random
from contextlib import closing

from gazelet.records.events import Marker
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.storage.log_writer import LogWriter

SCREEN = Screen(1920, 1080, 531, 299)
SACCADE_S = 0.04


class Trace:
    def __init__(self, rate_hz=60, noise_px=3.0, start_s=100.0):
        self.samples, self.markers = [], []
        self._rate_hz, self._noise_px, self._start_s = rate_hz, noise_px, start_s
        self._random = random.Random(1)
        self._count = 0
        self.lens_known, self.drifted = True, False
        self._place = None

    @property
    def now_s(self):
        return self._start_s + self._count / self._rate_hz

    def look(self, x, y, seconds):
        """The saccade to the place takes the start of the time."""
        start_s, (from_x, from_y) = self.now_s, self._place or (x, y)
        for _ in range(round(seconds * self._rate_hz)):
            done = min((self.now_s - start_s) / SACCADE_S, 1)
            at = from_x + done * (x - from_x), from_y + done * (y - from_y)
            self._add("tracking", *(self._random.gauss(part, self._noise_px) for part in at))
        self._place = x, y
        return self

    def lose(self, seconds, state="eyes_lost"):
        for _ in range(round(seconds * self._rate_hz)):
            self._add(state, math.nan, math.nan)
        return self

    def blink(self, seconds=0.15):
        return self.lose(seconds, "blink")

    def skip(self, seconds):
        self._count += round(seconds * self._rate_hz)
        return self

    def mark(self, text):
        self.markers.append(Marker(self.now_s, text))
        return self

    def write(self, path, screen=SCREEN):
        with closing(LogWriter(path, screen, None, None, live=False, lens_known=self.lens_known)) as writer:
            for item in sorted(self.markers + self.samples, key=lambda item: item.time_s):
                writer.send(item)
        return path

    def _add(self, state, x, y):
        sample = Sample(self.now_s, self._count, state, float(state == "tracking"), self.drifted, x, y, x, y)
        sample.distance_mm = 600.0
        self.samples.append(sample)
        self._count += 1


def two_trials():
    """Three seconds at 60 Hz, with four fixations, a blink and a gap."""
    trace = Trace().mark("trial 1").look(400, 300, 0.5).look(1500, 300, 0.5).blink(0.2).look(1500, 300, 0.3)
    return trace.mark("trial 2").skip(0.5).look(400, 800, 1.0)
