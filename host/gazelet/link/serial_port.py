"""Finding and opening a device's serial port."""

import errno
import os
import select
import sys
from contextlib import suppress

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from gazelet.errors import GazeletError
from gazelet_firmware.boards.pi.card_settings import DEFAULT_USB_ID, parse_usb_id
from gazelet_firmware.protocol.messages import USB_PRODUCT_NAME

# USB runs at its own speed. But OpenMV takes 921600 for its IDE, and macOS's pseudo-terminals refuse it.
BAUD_RATE = 115200
UART_BAUD_RATE = 921600  # a calibration's pictures need it
READ_BYTES = 65536


class SerialTransport:
    reply_timeout_s = 10.0

    def __init__(self, name: str) -> None:
        self.name = name
        try:
            self._port = serial.serial_for_url(
                name, baud_rate(name), timeout=0, write_timeout=self.reply_timeout_s, exclusive=True
            )
        except (OSError, ValueError) as error:
            raise GazeletError(_why_not_open(name, error)) from error
        try:
            self._descriptor: int | None = self._port.fileno()
        except OSError:  # a Windows COM port, or a URL with no socket behind it
            self._descriptor = None
            self._port.timeout = 0.02

    def read(self, timeout_s: float) -> bytes:
        if self._descriptor is None:
            return self._port.read(self._port.in_waiting or 1)
        ready, _, _ = select.select([self._descriptor], [], [], timeout_s)
        return self._port.read(READ_BYTES) if ready else b""

    def write(self, content: bytes) -> None:
        try:
            self._port.write(content)
        except serial.SerialTimeoutException:
            # Closing a tty waits for its unsent bytes. On POSIX this raises termios.error.
            with suppress(Exception):
                self._port.reset_output_buffer()
            raise

    def close(self) -> None:
        self._port.close()


def usb_ids() -> tuple[int, int]:
    """GAZELET_USB_ID names the ids of a device that was given its own."""
    try:
        return parse_usb_id(os.environ.get("GAZELET_USB_ID") or DEFAULT_USB_ID)
    except ValueError as error:
        raise GazeletError(f"GAZELET_USB_ID is wrong. {error}") from error


def find_ports() -> list[ListPortInfo]:
    ids = usb_ids()
    return sorted(port for port in list_ports.comports() if (port.vid, port.pid) == ids or _named(port))


def baud_rate(name: str) -> int:
    """A port that the system lists, and that is no gazelet's own, is a UART wired to one."""
    uarts = {port.device for port in list_ports.comports()} - {port.device for port in find_ports()}
    return UART_BAUD_RATE if {name, name.upper(), os.path.realpath(name)} & uarts else BAUD_RATE


def find_port(serial_number: str = "") -> str:
    ports = [port for port in find_ports() if serial_number in ("", port.serial_number)]
    # Other people's prototypes share the testing ids.
    ports = [port for port in ports if _named(port)] or ports
    if not ports:
        which = f" with the serial number {serial_number}" if serial_number else ""
        raise GazeletError(
            f"No gazelet{which} is plugged in. Use a cable that carries data and give it a minute to start. "
            "Without one, most commands take --source webcam or --source sim."
        )
    if len(ports) > 1:
        names = ", ".join(f"{port.device} (usb:{port.serial_number})" for port in ports)
        raise GazeletError(f"{len(ports)} devices are plugged in: {names}. Choose one with --source.")
    return ports[0].device


def _named(port: ListPortInfo) -> bool:
    """Windows does not pass the product's name on."""
    return USB_PRODUCT_NAME in (port.product or "").lower()


def _why_not_open(name: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    if code == errno.EACCES and sys.platform == "linux":
        return f"You may not open {name}. Run `sudo usermod -aG dialout $USER`, then log in again."
    # Windows denies access to a port that is in use.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"Another program is using {name}. Close it and try again."
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"There is no port {name}. Leave out --source to find the plugged-in device."
    return f"{name} cannot be opened as a serial port: {error}. Leave out --source to find the device."
