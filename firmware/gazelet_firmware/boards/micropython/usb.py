"""The board's USB serial port and its one mouse."""

import select

import pyb

from ...device.file_store import FileStore
from ...device.interfaces import Link
from ...device.settings import Settings
from ...pointer import hid
from ...protocol.messages import USB_PRODUCT_ID, USB_VENDOR_ID

STORE = "gazelet_store"
POLL_MS = 4
UNPLUGGED_MS = 500  # for the host to notice


def mouse_interface() -> int:
    return hid.RELATIVE if Settings(FileStore(STORE))["pointer"] == "relative" else hid.ABSOLUTE


def set_up(vendor_id: int = USB_VENDOR_ID, product_id: int = USB_PRODUCT_ID) -> None:
    """Call this from boot.py. OpenMV has started USB by then, and a second start is silently ignored."""
    mouse = (0, 0, hid.REPORT_BYTES, POLL_MS, hid.descriptor(mouse_interface()))
    pyb.usb_mode(None)
    pyb.delay(UNPLUGGED_MS)
    pyb.usb_mode("VCP+HID", vid=vendor_id, pid=product_id, hid=mouse)


class SerialLink(Link):
    def __init__(self) -> None:
        self._port = pyb.USB_VCP()
        self._port.setinterrupt(-1)  # a byte 3 in a packet is not Ctrl-C

    def read(self) -> bytes:
        return (self._port.read(4096) or b"") if self._port.any() else b""

    def write(self, content: memoryview) -> int:
        return self._port.send(content, timeout=0)

    def wait(self, timeout_s: float) -> None:
        if not self._port.any():
            pyb.delay(1)


class UsbMouse:
    def __init__(self) -> None:
        self._interface = mouse_interface()
        self._port = pyb.USB_HID()
        self._poll = select.poll()
        self._poll.register(self._port, select.POLLOUT)
        self._report = b""

    def write(self, interface: int, report: bytes) -> bool:
        if interface != self._interface:
            return True  # the mode has changed, and takes effect at the next start
        if not self._poll.poll(0):
            return False
        self._report = report  # the driver sends from this buffer later, without copying it
        self._port.send(report)
        return True
