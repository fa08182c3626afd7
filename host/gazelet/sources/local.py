"""The device loop inside this process: each read runs one step."""

import math
import threading
from collections import deque

from gazelet.link.transport import Transport
from gazelet.sources.clock import HostClock
from gazelet_firmware.device.interfaces import Camera, Link, MemoryStore
from gazelet_firmware.device.loop import Device


class MemoryLink(Link):
    def __init__(self) -> None:
        self._to_device: deque[bytes] = deque()
        self._to_host: list[bytes] = []
        self._arrived = threading.Event()

    def read(self) -> bytes:
        self._arrived.clear()
        return b"".join([self._to_device.popleft() for _ in range(len(self._to_device))])

    def write(self, content: memoryview) -> int:
        self._to_host.append(bytes(content))
        return len(content)

    def wait(self, timeout_s: float) -> None:
        if not self._to_host:
            self._arrived.wait(timeout_s)

    def give(self, content: bytes) -> None:
        self._to_device.append(content)
        self._arrived.set()

    def take(self) -> bytes:
        taken, self._to_host = self._to_host, []
        return b"".join(taken)


class LocalTransport:
    reply_timeout_s = math.inf  # it cannot be unplugged, and its first frame waits for the compiler

    def __init__(self, camera: Camera) -> None:
        self.name: str = camera.describe()["name"]
        self._link = MemoryLink()
        self.device = Device(camera, self._link, MemoryStore(), HostClock())

    def read(self, timeout_s: float) -> bytes:
        # Replies go back before the wait for a frame, which would spoil the clock offset.
        self.device.host.serve()
        if replies := self._link.take():
            return replies
        self.device.step()
        return self._link.take()

    def write(self, content: bytes) -> None:
        self._link.give(content)

    def close(self) -> None:
        self.device.camera.close()


def space_frames(transport: Transport, interval_s: float) -> None:
    """Has a webcam give frames no closer than this. Any other source goes on as it was."""
    if isinstance(transport, LocalTransport) and hasattr(camera := transport.device.camera, "interval_s"):
        camera.interval_s = interval_s
