"""The system's pointer on Windows and macOS."""

import math
import time
from collections.abc import Sequence

from pynput.mouse import Button, Controller

from gazelet.macos import require_accessibility
from gazelet.pointer.backend import PointerBackend
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import LEFT_BUTTON, RIGHT_BUTTON, Mouse

BUTTONS = {LEFT_BUTTON: Button.left, RIGHT_BUTTON: Button.right}
ARRIVAL_S, POLL_S = 0.05, 0.001


class PynputBackend(PointerBackend):
    def __init__(self, screen: Screen, monitor: Monitor) -> None:
        super().__init__(screen)
        require_accessibility()
        self._monitor = monitor
        self._mouse = Controller()
        self._buttons = 0

    def send(self, states: Sequence[Mouse]) -> None:
        with self._mouse as mouse:  # within which macOS counts presses, to make a double click
            for state in states:
                mouse.position = place = self._monitor.native_place(state.x, state.y, self.screen)
                if state.buttons != self._buttons or state.wheel:
                    self._await_arrival(place)
                self._hold(state.buttons)
                if state.wheel:
                    mouse.scroll(0, state.wheel)

    def close(self) -> None:
        self._hold(0)

    def _await_arrival(self, place: tuple[int, int]) -> None:
        """On macOS, pynput presses where the system last saw the pointer, which lags a move."""
        for _ in range(round(ARRIVAL_S / POLL_S)):
            if math.dist(self._mouse.position, place) < 1.5:
                return
            time.sleep(POLL_S)

    def _hold(self, buttons: int) -> None:
        for bit, button in BUTTONS.items():
            if (buttons ^ self._buttons) & bit:
                (self._mouse.press if buttons & bit else self._mouse.release)(button)
        self._buttons = buttons
