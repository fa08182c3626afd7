"""Notices a hand on a real mouse."""

import math
import os
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gazelet_firmware.pointer.mouse import Mouse

Point = tuple[float, float]

SENT_KEPT = 64
QUIET_S = 0.4
RESCAN_S = 2.0


class CursorWatch:
    """Detects the cursor moving to where it was not sent.

    A relative mouse may not land where it is sent. So until the cursor has been seen to land exactly,
    a movement counts only while nothing is being sent.
    """

    def __init__(self, exact: bool, tolerance_px: float) -> None:
        self._exact = exact
        self._tolerance_px = tolerance_px
        self._lands = False
        self._sent: deque[Point] = deque(maxlen=SENT_KEPT)
        self._sent_s = -math.inf
        self._last: Point | None = None

    def note(self, states: Sequence[Mouse]) -> None:
        self._sent.extend((state.x, state.y) for state in states)
        self._sent_s = time.perf_counter() if states else self._sent_s

    def moved(self, cursor: Point) -> bool:
        last, self._last = self._last, cursor
        if last in (None, cursor):
            return False
        if any(math.dist(cursor, sent) <= self._tolerance_px for sent in self._sent):
            self._lands = self._exact
            return False
        return self._lands or time.perf_counter() - self._sent_s > QUIET_S


class MouseDevices:
    """Linux's mice and touchpads, where they may be read: Wayland tells no program where the cursor is.

    It opens nothing but pointing devices, and ignores the content of their events.
    """

    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root
        self._files: dict[str, int] = {}
        self._scanned_s = -math.inf

    def moved(self) -> bool:
        if time.perf_counter() - self._scanned_s > RESCAN_S:
            self._scan()
        moved = False
        for name, file in list(self._files.items()):
            try:
                while os.read(file, 4096):
                    moved = True
            except BlockingIOError:
                pass
            except OSError:  # unplugged
                os.close(self._files.pop(name))
        return moved

    def close(self) -> None:
        while self._files:
            os.close(self._files.popitem()[1])

    def _scan(self) -> None:
        self._scanned_s = time.perf_counter()
        for node in self._root.glob("sys/class/input/mouse*/device/event*"):
            with suppress(OSError):
                if node.name not in self._files and b"gazelet" not in node.with_name("name").read_bytes():
                    path = self._root / "dev/input" / node.name
                    self._files[node.name] = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
