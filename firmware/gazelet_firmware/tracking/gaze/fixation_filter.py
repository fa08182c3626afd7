"""A saccade-aware mean (after Kumar et al. 2008): x += max(1 / n, dt / memory) * (sample - x).

A jump restarts the mean, so a saccade is followed at most one frame late.
"""

import math

_MEMORY_S = 0.2
_JUMP = 3.5  # times the jitter
_LONGEST_WAIT_S = 0.1  # Frames further apart than this are not held back at all.


class FixationFilter:
    """`noise_px` is the calibrated jitter. The filter follows it up to four times that, for dimmer light."""

    def __init__(self, noise_px: float) -> None:
        self._least_px = self._noise_px = noise_px
        self._x, self._y, self._time_ns = 0.0, 0.0, 0
        self.reset()

    def reset(self) -> None:
        self._count = 0
        self._waiting = False

    def update(self, x: float, y: float, time_ns: int) -> "tuple[float, float]":
        elapsed_s, self._time_ns = (time_ns - self._time_ns) / 1e9, time_ns
        distance = math.sqrt((x - self._x) ** 2 + (y - self._y) ** 2)
        if not 0 < elapsed_s < 2 * _MEMORY_S:
            self._count = 0
        elif self._count and distance > _JUMP * self._noise_px:
            # One far sample may be noise; two are a saccade. In mid-saccade there is nothing to wait for.
            if self._count > 1 and not self._waiting and elapsed_s < _LONGEST_WAIT_S:
                self._waiting = True
                return self._x, self._y
            self._count = 0
        if self._count:
            noise_px = self._noise_px + 0.02 * (distance - self._noise_px)
            least, most = self._least_px, 4 * self._least_px  # Conditionals are quicker than min and max.
            self._noise_px = least if noise_px < least else most if noise_px > most else noise_px
        self._waiting = False
        self._count += 1
        gain = min(max(1 / self._count, elapsed_s / _MEMORY_S), 1.0)
        self._x += gain * (x - self._x)
        self._y += gain * (y - self._y)
        return self._x, self._y
