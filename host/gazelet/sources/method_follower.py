"""Has the source `sim` suit whichever method is tracking it, as a real person would."""

from collections.abc import Callable

from gazelet_firmware.device.interfaces import Service
from gazelet_firmware.device.loop import Device


class Dresser(Service):
    def __init__(self, device: Device, suit: Callable[[str], None]) -> None:
        self._device, self._suit = device, suit

    def on_step(self, now_ns: int) -> None:
        self._suit(self._device.trackers.current().method)


def dress_for_each_method(device: Device) -> None:
    """Any other camera is left alone."""
    if suit := getattr(device.camera, "suit", None):
        device.add(Dresser(device, suit))
