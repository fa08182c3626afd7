"""The device's own USB mouse, driven from here."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.peripheral.device_pointer import DevicePointer
from gazelet.pointer.backend import PointerBackend
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import Mouse


class UsbBackend(PointerBackend):
    def __init__(self, client: Client, screen: Screen, monitor: Monitor) -> None:
        super().__init__(screen)
        self.exact = client.configure(**area_settings(client, monitor))["pointer"] != "relative"
        self._device = DevicePointer(client)
        self._device.take_over()
        self.paused = bool(self._device.state.paused)

    def switch_is_down(self) -> bool:
        return bool(self._device.state.switch_down)

    def send(self, states: Sequence[Mouse]) -> None:
        self._device.send(states)

    def set_paused(self, paused: bool) -> None:
        self._device.steer(paused=paused)
        super().set_paused(paused)

    def close(self) -> None:
        with suppress(GazeletError):  # a lost device lets go by itself
            self._device.hand_back()


def reaches(client: Client, monitor: Monitor) -> bool:
    """Whether the device is a mouse that can point on this monitor."""
    if "pointer" not in client.info.capabilities:
        return False
    # Windows spreads an absolute mouse over the primary monitor, and macOS over the one with the cursor.
    absolute = {"win32": monitor.primary, "darwin": monitor.native == monitor.desktop}.get(sys.platform, True)
    return absolute or client.configure()["pointer"] == "relative"


def area_settings(client: Client, monitor: Monitor) -> dict[str, float]:
    """The monitor's area on the desktop. The device stores it, for when no program is running."""
    if "pointer" not in client.info.capabilities:
        return {}
    alone = sys.platform in ("win32", "darwin") and client.configure()["pointer"] != "relative"
    left, top, width, height = (0.0, 0.0, 1.0, 1.0) if alone else monitor.area
    return {"area_left": left, "area_top": top, "area_width": width, "area_height": height}
