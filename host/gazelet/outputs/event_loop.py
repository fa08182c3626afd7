"""The one thread that all network clients are served from."""

import asyncio
import socket
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from gazelet.errors import GazeletError

Result = TypeVar("Result")

MAX_CLIENTS = 32
# Past this, a client misses samples until it has caught up. Stale gaze would mislead it.
MAX_UNSENT_BYTES = 65536
# After each message from a client, so that a flood from one leaves time for the tracker and the rest.
PAUSE_S = 0.001


class NetworkThread:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="gazelet outputs", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # The system's own words, since os.strerror lacks Winsock's codes. Python appends the address.
        words = (error.strerror or "").partition(" (while")[0]
        cause = words if error.errno and error.errno > 0 else "No such address"
        raise GazeletError(
            f"Cannot listen on {host}, port {port}: {cause}. "
            "Close the program that has the port, or choose another port or --host."
        ) from error
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MAX_UNSENT_BYTES)
    return listener


def send_at_once(transport: asyncio.BaseTransport) -> None:
    """asyncio sets this only on sockets that it has made itself."""
    transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def keeps_up(transport: asyncio.WriteTransport) -> bool:
    return not transport.is_closing() and transport.get_write_buffer_size() < MAX_UNSENT_BYTES
