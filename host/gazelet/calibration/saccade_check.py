"""Saccade detection on pupil positions, before there is any calibration.

A head moves smoothly and a saccade does not, so a saccade is a large residual from a constant-velocity
prediction: |p[n] - p[n-1] - (p[n-1] - p[n-2]) * dt[n] / dt[n-1]| > max(6 * recent median, 0.8 px).
"""

import math
from collections import deque
from statistics import median

from gazelet.records.sample import Sample

JUMP_TIMES_MEDIAN = 6.0  # a tremor or a noisy camera thus raises the threshold
LEAST_JUMP_PX = 0.8
LONGEST_GAP_S = 0.15
MEMORY_FRAMES = 60
BLINK_EDGE_S = 0.2  # a moving lid drags the pupil's measured centre with it


class SaccadeCheck:
    def __init__(self) -> None:
        self._recent: deque[Sample] = deque(maxlen=2)
        self._residuals: deque[float] = deque(maxlen=MEMORY_FRAMES)
        self._hidden_s = -math.inf
        self._suspect_s: float | None = None

    def jumped_s(self, sample: Sample) -> float | None:
        """The time of a saccade. It is returned a frame late, once no blink has followed to explain it."""
        residual = self._residual(sample)
        self._recent.append(sample)
        if residual is None:
            self._hidden_s, self._suspect_s = sample.time_s, None
            return None
        limit = max(JUMP_TIMES_MEDIAN * median(self._residuals or [math.inf]), LEAST_JUMP_PX)
        self._residuals.append(residual)
        if residual > limit and sample.time_s - self._hidden_s > BLINK_EDGE_S:
            self._suspect_s = sample.time_s
        elif self._suspect_s is not None:
            jumped_s, self._suspect_s = self._suspect_s, None
            return jumped_s
        return None

    def _residual(self, sample: Sample) -> float | None:
        """The smaller of the two eyes': both make a saccade, while glare or a lid often disturbs only one."""
        if len(self._recent) < 2 or sample.state == "blink":
            return None
        first, second = self._recent
        earlier_s, later_s = second.time_s - first.time_s, sample.time_s - second.time_s
        if not (0 < earlier_s < LONGEST_GAP_S and 0 < later_s < LONGEST_GAP_S):
            return None
        residuals = (
            abs(now - last - (last - before) * later_s / earlier_s)
            for before, last, now in zip(_pupils(first), _pupils(second), _pupils(sample), strict=True)
        )
        return min((each for each in residuals if not math.isnan(each)), default=None)


def _pupils(sample: Sample) -> tuple[complex, complex]:
    return complex(sample.left_x_px, sample.left_y_px), complex(sample.right_x_px, sample.right_y_px)
