"""A saccade-aware mean (after Kumar et al. 2008): x += max(1 / n, dt / memory) * (sample - x).

A jump restarts the mean, so a saccade is followed at most one frame late.
"""

import math

from ...kernels.buffers import floats
from ...kernels.viper import Floats, compiled

_MEMORY_S = 0.2
_JUMP = 3.5  # times the jitter
_LONGEST_WAIT_S = 0.1  # Frames further apart than this are not held back at all.
# The filter's state, in pixels: the mean, the jitter, the mean's samples, and 1 while a sample is held back.
_X, _Y, _NOISE, _COUNT, _WAITING, _SIZE = range(6)


@compiled
def _update(state: Floats, least_px: float, x: float, y: float, elapsed_s: float) -> "tuple[float, float]":
    distance = math.sqrt((x - state[_X]) ** 2 + (y - state[_Y]) ** 2)
    if not 0 < elapsed_s < 2 * _MEMORY_S:
        state[_COUNT] = 0.0
    elif state[_COUNT] and distance > _JUMP * state[_NOISE]:
        # One far sample may be noise; two are a saccade. In mid-saccade there is nothing to wait for.
        if state[_COUNT] > 1 and not state[_WAITING] and elapsed_s < _LONGEST_WAIT_S:
            state[_WAITING] = 1.0
            return state[_X], state[_Y]
        state[_COUNT] = 0.0
    if state[_COUNT]:
        state[_NOISE] = min(max(state[_NOISE] + 0.02 * (distance - state[_NOISE]), least_px), 4 * least_px)
    state[_WAITING] = 0.0
    state[_COUNT] += 1
    gain = min(max(1 / state[_COUNT], elapsed_s / _MEMORY_S), 1.0)
    state[_X] += gain * (x - state[_X])
    state[_Y] += gain * (y - state[_Y])
    return state[_X], state[_Y]


class FixationFilter:
    """`noise_px` is the calibrated jitter. The filter follows it up to four times that, for dimmer light."""

    def __init__(self, noise_px: float) -> None:
        self._state, self._time_ns = floats(_SIZE), 0
        self._least_px = self._state[_NOISE] = noise_px

    def reset(self) -> None:
        self._state[_COUNT] = self._state[_WAITING] = 0.0

    def update(self, x: float, y: float, time_ns: int) -> "tuple[float, float]":
        elapsed_s, self._time_ns = (time_ns - self._time_ns) / 1e9, time_ns
        return _update(self._state, self._least_px, x, y, elapsed_s)
