"""Reconfigures the simulator whenever the tracking method changes."""

from collections.abc import Callable

from gazelet_firmware.device.interfaces import Service
from gazelet_firmware.device.loop import Device


class MethodFollower(Service):
    def __init__(self, device: Device, set_method: Callable[[str], None]) -> None:
        self._device, self._set_method = device, set_method

    def on_step(self, now_ns: int) -> None:
        self._set_method(self._device.trackers.current().method)


def follow_method(device: Device) -> None:
    """Does nothing unless the camera is the simulator."""
    if set_method := getattr(device.camera, "set_method", None):
        device.add(MethodFollower(device, set_method))
