"""Finds a device again after its cable was pulled or it restarted."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress

from gazelet.errors import GazeletError
from gazelet.link.connection import Connection
from gazelet.link.serial_port import SerialTransport, find_port, find_ports
from gazelet.link.transport import DeviceLostError, Transport

RETRY_S = 0.25


def can_return(transport: Transport) -> bool:
    """Whether to reconnect. Not to a pseudo-terminal, whose name the next terminal opened will reuse."""
    return isinstance(transport, SerialTransport) and not re.match(r"/dev/(pts/|ttys\d)", transport.name)


class Reconnector:
    """`loss` is set from when the loss is noticed until `restore` has succeeded."""

    def __init__(
        self, connection: Connection, restore: Callable[[], None], on_absence: Callable[[], None]
    ) -> None:
        self.loss: DeviceLostError | None = None
        self._connection, self._restore, self._on_absence = connection, restore, on_absence
        self._name = connection.transport.name
        # A serial number survives a replug, and a port's name may not.
        self._serial_number = next(
            (each.serial_number for each in find_ports() if each.device == self._name), None
        )
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="gazelet reconnection", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Closes the connection too, which cuts short an attempt."""
        self._closing.set()
        self._connection.close()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.wait(RETRY_S):
            with suppress(GazeletError, OSError):  # not back yet, or not ready
                if self.loss or self._notice_loss():
                    self._on_absence()
                    self._connection.resume(self._reopen)
                    self._restore()
                    self.loss = None

    def _notice_loss(self) -> bool:
        try:
            self._connection.wait(lambda: False, 0)
        except DeviceLostError as error:
            self.loss = error
        return bool(self.loss)

    def _reopen(self) -> Transport:
        return SerialTransport(find_port(self._serial_number) if self._serial_number else self._name)
