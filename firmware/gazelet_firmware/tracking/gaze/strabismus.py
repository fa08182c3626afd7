"""Which eye to follow when the two point apart, by a sequential likelihood-ratio test (Wald 1945).

The eye that fixates stays on the screen, and does not jump at the moment that the other turns away.
"""

import math

from ...formats.eye_state import GAZE_X, GAZE_Y, SIZE, WEIGHT
from ...kernels.viper import Floats

# Radians.
_APART, _TOGETHER = 0.16, 0.09
_MARGIN, _STEADY = 0.03, 0.05
_DECIDED, _MOST = 1.0, 6.0  # log-odds
_MEMORY_S, _SIGMAS = 1.0, 2.5


class StrabismusTest:
    def __init__(self, width_px: int, height_px: int) -> None:
        self._half_width, self._half_height = width_px / 2, height_px / 2
        self._usual_apart = self._log_odds = 0.0  # that the left eye fixates
        self._last: tuple[float, float] | None = None  # where both eyes pointed a moment ago

    def choose(self, eyes: Floats, apart: float, px_per_radian: float, elapsed_s: float) -> None:
        """Clear the WEIGHT of the eye that has turned away, or of both while that is not known."""
        last, self._last = self._last, None
        if apart:  # Eyes that are measured poorly must be further apart for it to mean anything.
            apart /= max(_SIGMAS * math.sqrt(1 / eyes[WEIGHT] + 1 / eyes[SIZE + WEIGHT]) / _APART, 1.0)
            self._usual_apart += (apart - self._usual_apart) * min(elapsed_s / _MEMORY_S, 1.0)
        if apart > _APART or (apart and self._usual_apart > _APART):
            evidence = self._off_screen(eyes, SIZE, px_per_radian) - self._off_screen(eyes, 0, px_per_radian)
            evidence *= min(5 * elapsed_s, 1.0) / _MARGIN
            for at, sign in ((0, 1), (SIZE, -1)):
                if last and elapsed_s < 0.25:
                    x, y = eyes[at + GAZE_X] - last[0], eyes[at + GAZE_Y] - last[1]
                    evidence += sign * 1.5 * (math.sqrt(x * x + y * y) < _STEADY * px_per_radian)
            self._log_odds = min(max(self._log_odds + evidence, -_MOST), _MOST)
            # Failing all else, an eye that the networks see far better is the likelier.
            log_odds = self._log_odds + math.log(eyes[WEIGHT] / eyes[SIZE + WEIGHT])
            eyes[WEIGHT] *= log_odds > _DECIDED
            eyes[SIZE + WEIGHT] *= log_odds < -_DECIDED
        elif apart and self._usual_apart < _TOGETHER:
            self._log_odds = 0.0
            self._last = (eyes[GAZE_X] + eyes[SIZE + GAZE_X]) / 2, (eyes[GAZE_Y] + eyes[SIZE + GAZE_Y]) / 2
        elif not apart and abs(self._log_odds) > _DECIDED and self._usual_apart > _APART:
            eyes[SIZE * (self._log_odds > 0) + WEIGHT] = (
                0.0  # It is no better for being the only one in view.
            )

    def _off_screen(self, eyes: Floats, at: int, px_per_radian: float) -> float:
        x = abs(eyes[at + GAZE_X] - self._half_width) - self._half_width
        y = abs(eyes[at + GAZE_Y] - self._half_height) - self._half_height
        return max(max(x, y) / px_per_radian - _MARGIN, 0.0)
