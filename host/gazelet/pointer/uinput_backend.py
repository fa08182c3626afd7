"""A mouse made in the Linux kernel, which X11 and Wayland both take for a real one."""

import fcntl
import os
import struct
from collections.abc import Sequence
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.pointer.backend import PointerBackend
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.hid import RANGE, Mapping
from gazelet_firmware.pointer.mouse import LEFT_BUTTON, RIGHT_BUTTON, Mouse

NODE = Path("/dev/uinput")
NAME = b"gazelet pointer"

# From linux/uinput.h and linux/input-event-codes.h. python-evdev would need a compiler to install.
UI_DEV_CREATE, UI_DEV_SETUP, UI_ABS_SETUP = 0x5501, 0x405C5503, 0x401C5504
UI_SET_EVBIT, UI_SET_KEYBIT, UI_SET_RELBIT = 0x40045564, 0x40045565, 0x40045566
EV_SYN, EV_KEY, EV_REL, EV_ABS = 0, 1, 2, 3
ABS_X, ABS_Y, REL_WHEEL, BTN_LEFT, BTN_RIGHT, BUS_VIRTUAL = 0, 1, 8, 0x110, 0x111, 6
INPUT_EVENT = struct.Struct("llHHi")  # a time, which the kernel fills in; type, code, value
UINPUT_SETUP = struct.Struct("4H80sI")  # bus, vendor, product, version; name; force feedback effects
UINPUT_ABS_SETUP = struct.Struct("H6i")  # axis; value, minimum, maximum, fuzz, flat, resolution

PERMISSION_ADVICE = """Allow it once with these two commands:
  echo 'KERNEL=="uinput", TAG+="uaccess", OPTIONS+="static_node=uinput"' |\
 sudo tee /etc/udev/rules.d/70-gazelet-uinput.rules
  sudo modprobe uinput && sudo udevadm control --reload && sudo udevadm trigger --name-match=uinput"""


class UinputBackend(PointerBackend):
    """The kernel removes the mouse, and releases its buttons, however this program ends."""

    def __init__(self, screen: Screen, monitor: Monitor, node: Path = NODE) -> None:
        super().__init__(screen)
        self._mapping = Mapping(screen.width_px, screen.height_px, monitor.area)
        self._counts, self._buttons = (0, 0), 0
        try:
            self._file = os.open(node, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            raise GazeletError(
                f"Moving the pointer needs {node}: {error.strerror}. {PERMISSION_ADVICE}"
            ) from error
        for kind in (EV_KEY, EV_REL, EV_ABS):
            fcntl.ioctl(self._file, UI_SET_EVBIT, kind)
        for button in (BTN_LEFT, BTN_RIGHT):
            fcntl.ioctl(self._file, UI_SET_KEYBIT, button)
        fcntl.ioctl(self._file, UI_SET_RELBIT, REL_WHEEL)
        for axis in (ABS_X, ABS_Y):
            fcntl.ioctl(self._file, UI_ABS_SETUP, UINPUT_ABS_SETUP.pack(axis, 0, 0, RANGE, 0, 0, 0))
        fcntl.ioctl(self._file, UI_DEV_SETUP, UINPUT_SETUP.pack(BUS_VIRTUAL, 0, 0, 1, NAME, 0))
        fcntl.ioctl(self._file, UI_DEV_CREATE)

    def send(self, states: Sequence[Mouse]) -> None:
        for state in states:
            x, y = self._mapping.counts(state)
            if (x, y) == self._counts and not (state.buttons or self._buttons or state.wheel):
                # The kernel drops a repeated position, though a real mouse may have moved the pointer since.
                x ^= 1
            self._counts, self._buttons = (x, y), state.buttons
            events = (
                (EV_ABS, ABS_X, x),
                (EV_ABS, ABS_Y, y),
                (EV_KEY, BTN_LEFT, bool(state.buttons & LEFT_BUTTON)),
                (EV_KEY, BTN_RIGHT, bool(state.buttons & RIGHT_BUTTON)),
                (EV_REL, REL_WHEEL, state.wheel),
                (EV_SYN, 0, 0),
            )
            os.write(self._file, b"".join(INPUT_EVENT.pack(0, 0, *event) for event in events))

    def close(self) -> None:
        os.close(self._file)
