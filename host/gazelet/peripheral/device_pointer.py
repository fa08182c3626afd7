"""A device's own pointer, as a program on the host assists it or takes it over."""

import os
import struct
from collections.abc import Sequence

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet_firmware.pointer.mouse import Mouse
from gazelet_firmware.protocol import messages
from gazelet_firmware.protocol.messages import Done, MouseReports, PointerReply, PointerState, SetPointer


class DevicePointer:
    """`state` follows the device, frame by frame. Whatever happens to this program, the device has its
    pointer back within three seconds, with no button held."""

    def __init__(self, client: Client) -> None:
        self._client = client
        if "pointer" not in client.info.capabilities:
            raise GazeletError(f"{client.connection.transport.name} is not a USB mouse.")
        self._number = int.from_bytes(os.urandom(4))  # so as not to repeat an earlier one's
        client.connection.listen(PointerState, self._note)
        client.connection.subscribe_also(messages.POINTER_STATES)
        self.steer()

    def steer(self, **changes: object) -> None:
        """Takes `paused`, `next_click` and `give_way_s`. The device stores a pause."""
        self._note(self._client.connection.request(SetPointer(changes), PointerReply))

    def take_over(self) -> None:
        """The device's pointer logic rests, and only `send` moves its mouse."""
        self._client.connection.subscribe_also(messages.OWN_POINTER)

    def hand_back(self) -> None:
        self._client.connection.subscribe_also(messages.OWN_POINTER, False)

    def send(self, states: Sequence[Mouse]) -> None:
        """Through the device's USB mouse, with its mapping. While it is paused they are dropped."""
        if states:
            self._number = (self._number + 1) & messages.SEQUENCE_MASK
            packed = (struct.pack(messages.MOUSE_FORMAT, s.x, s.y, s.buttons, s.wheel) for s in states)
            self._client.connection.request(MouseReports(self._number, b"".join(packed)), Done)

    def _note(self, state: PointerState) -> None:
        self.state = state
