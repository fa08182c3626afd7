"""The system's pointer on Windows and macOS."""

from collections.abc import Sequence

from pynput.mouse import Button, Controller

from gazelet.pointer.backend import PointerBackend
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import LEFT_BUTTON, RIGHT_BUTTON, Mouse

BUTTONS = {LEFT_BUTTON: Button.left, RIGHT_BUTTON: Button.right}


class PynputBackend(PointerBackend):
    def __init__(self, screen: Screen, monitor: Monitor) -> None:
        super().__init__(screen)
        self._monitor = monitor
        self._mouse = Controller()
        self._buttons = 0

    def send(self, states: Sequence[Mouse]) -> None:
        left, top, width, height = self._monitor.native
        with self._mouse as mouse:  # within which macOS counts presses, to make a double click
            for state in states:
                across, down = (state.x + 0.5) / self.screen.width_px, (state.y + 0.5) / self.screen.height_px
                mouse.position = (int(left + across * width), int(top + down * height))
                self._hold(state.buttons)
                if state.wheel:
                    mouse.scroll(0, state.wheel)

    def close(self) -> None:
        self._hold(0)

    def _hold(self, buttons: int) -> None:
        for bit, button in BUTTONS.items():
            if (buttons ^ self._buttons) & bit:
                (self._mouse.press if buttons & bit else self._mouse.release)(button)
        self._buttons = buttons
