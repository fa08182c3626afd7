"""Gaze on the header's serial pins, for a microcontroller that is no USB host."""

import contextlib
import fcntl
import struct
import termios

from ...device.host_link import HostLink
from ...device.interfaces import Clock, Link, Service
from ...device.state import DeviceState
from ...device.text_mode import TextMode
from ...formats.reading import Reading
from ...imaging.frame import Frame
from ...protocol.messages import HEARTBEAT_TIMEOUT_NS
from .usb import TtyLink

_BITS_PER_BYTE = 10
_LONGEST_QUEUE_S = 0.05


class UartLink(TtyLink):
    def __init__(self, path: str, baud: int) -> None:
        super().__init__(path)
        self._baud = baud

    def write(self, content: memoryview) -> int:
        """The kernel would queue seconds of gaze at a low rate. Held back here, old gaze is dropped."""
        (queued,) = struct.unpack("i", fcntl.ioctl(self._open(), termios.TIOCOUTQ, bytes(4)))
        return 0 if queued * _BITS_PER_BYTE > self._baud * _LONGEST_QUEUE_S else super().write(content)

    def _configure(self, descriptor: int) -> None:
        super()._configure(descriptor)
        inputs, outputs, _, local, _, _, characters = termios.tcgetattr(descriptor)
        control, speed = termios.CS8 | termios.CREAD | termios.CLOCAL, getattr(termios, f"B{self._baud}")
        termios.tcsetattr(
            descriptor, termios.TCSANOW, [inputs, outputs, control, local, speed, speed, characters]
        )


class SharedLink(Link):
    """USB, or the UART while it talks and USB has been silent for as long as a subscription lasts."""

    def __init__(self, usb: Link, clock: Clock) -> None:
        self.uart: Link | None = None
        self._usb, self._clock = usb, clock
        self._on_uart = False
        self._usb_until_ns = 0

    def read(self) -> bytes:
        if not self.uart:
            self._on_uart = False
            return self._usb.read()
        from_usb = from_uart = b""
        with contextlib.suppress(OSError):
            from_usb = self._usb.read()
        with contextlib.suppress(OSError):
            from_uart = self.uart.read()
        if from_usb:
            self._on_uart, self._usb_until_ns = False, self._clock.now_ns() + HEARTBEAT_TIMEOUT_NS
        elif from_uart and self._clock.now_ns() >= self._usb_until_ns:
            self._on_uart = True
        return from_uart if self._on_uart else from_usb

    def write(self, content: memoryview) -> int:
        return self._current().write(content)

    def wait(self, timeout_s: float) -> None:
        self._current().wait(timeout_s)

    def _current(self) -> Link:
        return self.uart if self.uart and self._on_uart else self._usb


class Uart(Service):
    """Follows the settings. Text has a port of its own, so it flows while a computer uses USB."""

    def __init__(self, device: DeviceState, shared: SharedLink, path: str = "/dev/ttyAMA0") -> None:
        self._device, self._shared, self._path = device, shared, path
        self._chosen = ("off", 0)
        self._link: UartLink | None = None
        self._text: tuple[HostLink, TextMode] | None = None

    def on_step(self, now_ns: int) -> None:
        chosen = self._device.settings["uart"], self._device.settings["uart_baud"]
        if chosen != self._chosen:
            self._chosen = chosen
            self._start(*chosen)
        if self._text:
            host, text = self._text
            host.serve()
            text.on_step(now_ns)

    def on_reading(self, reading: Reading, frame: Frame | None) -> None:
        if self._text:
            _, text = self._text
            text.on_reading(reading, frame)

    def _start(self, use: str, baud: int) -> None:
        device = self._device
        if self._link:
            self._link.close()
        self._link = self._text = self._shared.uart = None
        if use == "off":
            return
        self._link = link = UartLink(self._path, baud)
        if use == "text":
            host = HostLink(link, device.clock, True, device.report)
            self._text = host, TextMode(device, host, unasked=True)
        else:
            self._shared.uart = link
        try:
            link.read()
        except OSError as error:
            device.report(
                f"The UART cannot be opened: {error.strerror or error}. "
                f"Run `gazelet flash` on the card with --set uart={use}."
            )
