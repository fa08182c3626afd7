"""The gadget's ends of the serial port and the mice. Nothing here waits for the host."""

import os
import select
import termios
import threading
import time
import tty

from ...device.interfaces import Link

FLAGS = os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY | os.O_CLOEXEC


class TtyLink(Link):
    """An unplug leaves the descriptor dead for good, so any error closes it and the next call reopens."""

    def __init__(self, path: str = "/dev/ttyGS0") -> None:
        self._path = path
        self._descriptor: int | None = None
        self._closing: threading.Thread | None = None

    def read(self) -> bytes:
        try:
            chunk = os.read(self._open(), 65536)
            if not chunk:
                raise ConnectionResetError("The host has gone.")
        except BlockingIOError:
            return b""
        except OSError:
            self.close()
            raise
        return chunk

    def write(self, content: memoryview) -> int:
        try:
            return os.write(self._open(), content)
        except BlockingIOError:
            return 0
        except OSError:
            self.close()
            raise

    def wait(self, timeout_s: float) -> None:
        if self._descriptor is None:
            time.sleep(timeout_s)
        else:
            select.select([self._descriptor], [], [], timeout_s)

    def _open(self) -> int:
        if self._descriptor is None:
            if self._closing and self._closing.is_alive():
                raise ConnectionResetError("The port is still closing.")
            self._descriptor = os.open(self._path, FLAGS)
            try:
                self._configure(self._descriptor)
            except termios.error as error:
                raise OSError(*error.args) from error
        return self._descriptor

    def _configure(self, descriptor: int) -> None:
        # It opens cooked and echoing. The default moment, after output has drained, might never come.
        tty.setraw(descriptor, termios.TCSANOW)

    def close(self) -> None:
        if self._descriptor is not None:
            # Closing with unsent bytes blocks for 15 s.
            self._closing = threading.Thread(target=os.close, args=(self._descriptor,), daemon=True)
            self._descriptor = None
            self._closing.start()


class GadgetMice:
    def __init__(self, prefix: str = "/dev/hidg") -> None:
        self._prefix = prefix
        self._descriptors: dict[int, int] = {}

    def write(self, interface: int, report: bytes) -> bool:
        try:
            if interface not in self._descriptors:
                self._descriptors[interface] = os.open(f"{self._prefix}{interface}", FLAGS)
            os.write(self._descriptors[interface], report)
        except BlockingIOError:
            return False
        except OSError:
            if interface in self._descriptors:
                os.close(self._descriptors.pop(interface))
            return False
        return True
