"""The device loop behind a real serial port of this computer."""

import os
import select
import socket
import sys
import threading
from typing import Self

from gazelet.sources.clock import HostClock
from gazelet_firmware.device.interfaces import Camera, Link, MemoryStore, Store
from gazelet_firmware.device.loop import Device

READ_BYTES = 65536


class TerminalLink(Link):
    """A pseudo-terminal. Like a USB gadget, it does not notice its host come and go."""

    def __init__(self) -> None:
        import tty  # absent on Windows

        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.port = os.ttyname(self._theirs)

    def read(self) -> bytes:
        try:
            return os.read(self._ours, READ_BYTES)
        except BlockingIOError:
            return b""

    def write(self, content: memoryview) -> int:
        try:
            return os.write(self._ours, content)
        except BlockingIOError:
            return 0

    def wait(self, timeout_s: float) -> None:
        select.select([self._ours], [], [], timeout_s)

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._theirs)


class SocketLink(Link):
    """A loopback socket for one host at a time, since Windows has no pseudo-terminals."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self._peer: socket.socket | None = None
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def read(self) -> bytes:
        try:
            if not self._peer:
                self._peer, _ = self._listener.accept()
                self._peer.setblocking(False)
                self._peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if content := self._peer.recv(READ_BYTES):
                return content
            raise ConnectionResetError
        except BlockingIOError:
            return b""
        except OSError:
            self._hang_up()
            raise

    def write(self, content: memoryview) -> int:
        try:
            return self._peer.send(content) if self._peer else 0
        except BlockingIOError:
            return 0

    def wait(self, timeout_s: float) -> None:
        select.select([self._peer or self._listener], [], [], timeout_s)

    def close(self) -> None:
        self._hang_up()
        self._listener.close()

    def _hang_up(self) -> None:
        if self._peer:
            self._peer.close()
        self._peer = None


class Emulator:
    """Runs in a thread inside a `with` block, and then closes its camera. Add services to `device` before."""

    def __init__(self, camera: Camera, store: Store | None = None, *, use_socket: bool = False) -> None:
        self._link = SocketLink() if use_socket or sys.platform == "win32" else TerminalLink()
        self.port = self._link.port
        self.device = Device(camera, self._link, store or MemoryStore(), HostClock())
        self._thread = threading.Thread(target=self.device.run, name="gazelet emulator", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.device.stop()
        self._thread.join()
        self._link.close()
        self.device.camera.close()
