"""The pointer of an X11 desktop, through the XTEST extension. Unlike uinput, it needs no permission."""

from collections.abc import Sequence
from contextlib import suppress

from Xlib import X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError
from Xlib.ext.xtest import fake_input

from gazelet.errors import GazeletError
from gazelet.pointer.backend import PointerBackend
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import LEFT_BUTTON, RIGHT_BUTTON, Mouse

BUTTONS = {LEFT_BUTTON: X.Button1, RIGHT_BUTTON: X.Button3}
WHEEL_UP, WHEEL_DOWN = X.Button4, X.Button5


class XTestPointer(PointerBackend):
    def __init__(self, screen: Screen, monitor: Monitor) -> None:
        super().__init__(screen)
        try:
            self._display = Display()
        except (DisplayError, OSError) as error:
            raise GazeletError(f"The desktop's pointer cannot be reached: {error}.") from error
        self._monitor = monitor
        self._buttons = LEFT_BUTTON | RIGHT_BUTTON  # a run that crashed may have left one down
        self._hold(0)
        self._display.flush()

    def send(self, states: Sequence[Mouse]) -> None:
        for state in states:
            x, y = self._monitor.native_place(state.x, state.y, self.screen)
            fake_input(self._display, X.MotionNotify, x=x, y=y)
            self._hold(state.buttons)
            for event in (X.ButtonPress, X.ButtonRelease) * abs(state.wheel):
                fake_input(self._display, event, WHEEL_UP if state.wheel > 0 else WHEEL_DOWN)
        if states:
            self._display.flush()

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            self._hold(0)
            self._display.sync()
            self._display.close()

    def _hold(self, buttons: int) -> None:
        for bit, button in BUTTONS.items():
            if (buttons ^ self._buttons) & bit:
                fake_input(self._display, X.ButtonPress if buttons & bit else X.ButtonRelease, button)
        self._buttons = buttons
