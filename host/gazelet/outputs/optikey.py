"""The UDP stream that OptiKey takes as its point source."""

import math
import socket
import time
from contextlib import suppress

from gazelet.link.feed import Item
from gazelet.records.sample import Sample
from gazelet.screen import Screen

YEAR_ONE_TO_1970_S = 62_135_596_800
# Gaze this far off the screen, as a share of its size, still means the key at the edge.
MARGIN = 0.1
OVERRIDE_S = 3.0


class OptiKeyOutput:
    """Its protocol has no flags, so drifted gaze, which would press wrong keys, is withheld.

    Nobody may be locked out by that: shutting the eyes for 3 seconds lets it through until the drift ends.
    """

    def __init__(self, screen: Screen, port: int) -> None:
        self._screen = screen
        self._address = ("127.0.0.1", port)
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._open_s = math.inf  # when the eyes were last not shut
        self._overridden = False

    def send(self, item: Item) -> None:
        if not isinstance(item, Sample):
            return
        if item.state == "blink":
            self._overridden |= item.time_s - self._open_s >= OVERRIDE_S
        else:
            self._open_s = item.time_s
        if not item.valid:
            return
        self._overridden &= item.drifted
        if item.drifted and not self._overridden:
            return
        width, height = self._screen.width_px, self._screen.height_px
        if max(abs(item.x_px / width - 0.5), abs(item.y_px / height - 0.5)) > 0.5 + MARGIN:
            return
        # From 1, since OptiKey reads 0,0 as no gaze.
        x, y = min(max(round(item.x_px), 1), width - 1), min(max(round(item.y_px), 1), height - 1)
        unix_s = time.time() - (time.perf_counter() - item.time_s)
        local_ms = round((unix_s + time.localtime().tm_gmtoff + YEAR_ONE_TO_1970_S) * 1000)
        with suppress(OSError):  # OptiKey is not running, or not reading
            self._socket.sendto(f"STREAM_DATA {local_ms} {x} {y}".encode(), self._address)

    def close(self) -> None:
        self._socket.close()
