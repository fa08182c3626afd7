"""Mouse states as USB HID reports, sent without ever waiting for the host.

The absolute and the relative mouse are separate interfaces: Linux merges two mice in one interface into
a device that desktops cannot use.
"""

import struct

from .mouse import Mouse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Final

ABSOLUTE, RELATIVE = 0, 1  # interfaces
RANGE = 32767  # Windows 7 rejects ranges above 32767.
REPORT_FORMAT = "<Bhhb"  # buttons, x, y, wheel
REPORT_BYTES = 6
# A click that arrives later than this would land on whatever is on the screen by then.
STALE_NS = 1_000_000_000
MAX_WAITING = 64
# Indices into a waiting entry, which starts with its state.
_QUEUED_NS: "Final" = 1
_MOVES_ONLY: "Final" = 2


def descriptor(interface: int) -> bytes:
    relative = interface == RELATIVE
    items = (
        b"\x05\x01",  # usage page: generic desktop
        b"\x09\x02",  # usage: mouse
        b"\xa1\x01",  # collection: application
        b"\x09\x01",  # usage: pointer
        b"\xa1\x00",  # collection: physical
        b"\x05\x09",  # usage page: buttons
        b"\x19\x01\x29\x03",  # usages 1 to 3
        b"\x15\x00\x25\x01",  # logical range 0 to 1
        b"\x95\x03\x75\x01",  # three fields of 1 bit
        b"\x81\x02",  # input: data, variable, absolute
        b"\x95\x01\x75\x05",  # one field of 5 bits
        b"\x81\x03",  # input: padding
        b"\x05\x01",  # usage page: generic desktop
        b"\x09\x30\x09\x31",  # usages: X, Y
        b"\x16" + struct.pack("<h", -RANGE if relative else 0),  # logical minimum
        b"\x26" + struct.pack("<h", RANGE),  # logical maximum
        b"\x95\x02\x75\x10",  # two fields of 16 bits
        b"\x81\x06" if relative else b"\x81\x02",  # input: data, variable, relative or absolute
        b"\x09\x38",  # usage: wheel
        b"\x15\x81\x25\x7f",  # logical range -127 to 127
        b"\x95\x01\x75\x08",  # one field of 8 bits
        b"\x81\x06",  # input: data, variable, relative
        b"\xc0\xc0",  # end of both collections
    )
    return b"".join(items)


class Mapping:
    """Where the calibrated screen lies on the desktop that the host spreads the mouse over.

    `area` is left, top, width and height, as shares of the desktop. `gain` is the relative mouse's
    counts for each pixel.
    """

    def __init__(
        self,
        width_px: int,
        height_px: int,
        area: "tuple[float, float, float, float]" = (0.0, 0.0, 1.0, 1.0),
        interface: int = ABSOLUTE,
        gain: float = 1.0,
    ) -> None:
        self.width_px = width_px
        self.height_px = height_px
        self.area = area
        self.interface = interface
        self.gain = gain

    def counts(self, state: Mouse) -> "tuple[int, int]":
        """From the desktop's top left corner."""
        left, top, width, height = self.area
        across = left + width * (state.x + 0.5) / self.width_px
        down = top + height * (state.y + 0.5) / self.height_px
        if self.interface == RELATIVE:
            across *= self.gain * self.width_px / width
            down *= self.gain * self.height_px / height
        else:
            across *= RANGE + 1
            down *= RANGE + 1
        return min(max(int(across), 0), RANGE), min(max(int(down), 0), RANGE)


class HidMouse:
    """`write(interface, report)` returns False when the host is not taking reports.

    While it is not, the newest position wins, clicks wait until they are stale, and a release waits for ever.
    """

    def __init__(self, write: "Callable[[int, bytes], bool]", mapping: Mapping) -> None:
        self._write = write
        self._mapping = mapping
        self._waiting: list[tuple[Mouse, int, bool]] = []
        self._reports: list[tuple[int, int, int, int]] = []  # what is left of the state being sent
        self._reports_ns = 0
        self._queued_buttons = self._buttons = 0
        self._dropped_drag = False
        self._interface = mapping.interface
        self._at: tuple[int, int] | None = None  # where the host's pointer should be
        self._pressed_at: tuple[int, int] | None = None

    def remap(self, mapping: Mapping) -> None:
        self.cancel()
        self._mapping = mapping

    def send(self, states: "list[Mouse]", now_ns: int) -> None:
        """Call on every turn of the loop, with or without states."""
        oldest_ns = (
            self._reports_ns if self._reports else self._waiting[0][_QUEUED_NS] if self._waiting else now_ns
        )
        if now_ns - oldest_ns > STALE_NS or len(self._waiting) > MAX_WAITING:
            dragging = self._queued_buttons or self._dropped_drag
            self.cancel()
            self._dropped_drag = bool(dragging)
        for state in states:
            # The rest of a drag that was dropped must not press the button again somewhere else.
            self._dropped_drag = self._dropped_drag and bool(state.buttons)
            if self._dropped_drag:
                state = Mouse(state.x, state.y)
            moves_only = state.buttons == self._queued_buttons and not state.wheel
            if moves_only and self._waiting and self._waiting[-1][_MOVES_ONLY]:
                self._waiting.pop()
            self._waiting.append((state, now_ns, moves_only))
            self._queued_buttons = state.buttons
        while self._next_report():
            if not self._write(self._interface, struct.pack(REPORT_FORMAT, *self._reports[0])):
                return
            self._buttons, x, y, _ = self._reports.pop(0)
            if self._interface == ABSOLUTE:
                self._at = (x, y)

    def cancel(self) -> None:
        """Drop all that has not gone out, and let go of any button that has."""
        if self._reports and self._interface == RELATIVE:
            self._at = None
        self._waiting.clear()
        self._reports.clear()
        self._queued_buttons = 0
        self._dropped_drag = False
        if self._buttons:
            x, y = self._at if self._at and self._interface == ABSOLUTE else (0, 0)
            self._reports.append((0, x, y, 0))

    def _next_report(self) -> bool:
        if self._reports or not self._waiting:
            return bool(self._reports)
        state, self._reports_ns, _ = self._waiting.pop(0)
        if self._interface != self._mapping.interface:
            self._interface, self._at = self._mapping.interface, None
        x, y = self._mapping.counts(state)
        wheel = min(max(state.wheel, -127), 127)
        if self._interface == ABSOLUTE:
            self._reports.append((state.buttons, x, y, wheel))
            return True
        # A relative mouse cannot read the pointer's position, so it homes against the desktop's edges at
        # first and before each click. One axis at a time avoids hot corners.
        presses = state.buttons and not self._buttons
        if self._at is None or (presses and self._pressed_at != (x, y)):
            held = self._buttons
            self._reports += [(held, -RANGE, 0, 0), (held, x, 0, 0), (held, 0, -RANGE, 0), (held, 0, y, 0)]
            self._at = (x, y)
        if presses:
            self._pressed_at = (x, y)
        last_x, last_y = self._at
        self._reports.append((state.buttons, x - last_x, y - last_y, wheel))
        self._at = (x, y)
        return True
