"""What carries bytes to a device and back."""

from typing import Protocol

from gazelet.errors import GazeletError


class DeviceLostError(GazeletError):
    """The device was there and has gone. Connecting again may help."""


class Transport(Protocol):
    """One thread reads while another writes. Both raise OSError once the device has gone."""

    name: str
    reply_timeout_s: float  # the longest that a working device keeps silent

    def read(self, timeout_s: float) -> bytes:
        """What has arrived, as soon as there is anything. It may come back early with nothing."""

    def write(self, content: bytes) -> None: ...

    def close(self) -> None: ...
