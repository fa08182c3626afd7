"""Exposure for the face. libcamera cannot meter a region that moves, so this steers its compensation."""

import math
from collections.abc import Sequence

import numpy as np

from ...imaging.frame import Frame

MEAN_LEVEL = 120
WHITE_LEVEL = 225  # clipped white bands would seem wider than they are
GAMMA = 2.2
# libcamera aims at 0.16 of white, and never above 0.9. Asking for more would only delay the way back.
LEAST_STOPS, MOST_STOPS = -4.0, 2.5
DEAD_STOPS = 0.25
SETTLE_NS = 400_000_000
SEARCH_NS = 1_500_000_000
SEARCH_STOPS = (0.0, 2.0, 0.0, -2.0)  # a face against a window, and a lit face in a dark room


class Exposure:
    def __init__(self) -> None:
        self.stops = 0.0
        self._changed_ns = self._seen_ns = 0

    def meter(self, frame: Frame, corners: Sequence[float]) -> float:
        """The compensation to ask for. `corners` are x, y, x, y... of all that was found."""
        now_ns = frame.captured_ns
        if not corners:
            turns = (now_ns - self._seen_ns) // SEARCH_NS
            if turns and self._seen_ns:
                self.stops = SEARCH_STOPS[(turns - 1) % len(SEARCH_STOPS)]
            self._seen_ns = self._seen_ns or now_ns
            return self.stops
        self._seen_ns = now_ns
        if now_ns - self._changed_ns < SETTLE_NS:
            return self.stops
        self._changed_ns = now_ns
        xs, ys = corners[0::2], corners[1::2]
        rows = np.asarray(frame.pixels).reshape(frame.height, frame.stride)[:, : frame.width]
        face = rows[_every_fourth(min(ys), max(ys)), _every_fourth(min(xs), max(xs))]
        if face.size:
            white = int(np.sort(face, axis=None)[face.size * 19 // 20])
            error = GAMMA * math.log2(min(MEAN_LEVEL / max(face.mean(), 1), WHITE_LEVEL / max(white, 1)))
            if abs(error) > DEAD_STOPS:
                self.stops = min(max(self.stops + min(max(0.6 * error, -1), 1), LEAST_STOPS), MOST_STOPS)
        return self.stops


def _every_fourth(low: float, high: float) -> slice:
    return slice(max(int(low), 0), max(int(high), 0), 4)
