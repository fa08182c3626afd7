"""Keeps the firmware alive and current: systemd's watchdog, and updates."""

import os
import signal
import socket
from pathlib import Path

from ...device.interfaces import Service
from ...device.state import DeviceState
from ...protocol.messages import MAX_FIRMWARE_BYTES
from .slots import Slots

WATCHDOG_INTERVAL_NS = 1_000_000_000
BUILD_US = 180_000_000  # as long as a host waits
PROVING_NS = 5_000_000_000
RESTART_DELAY_NS = 1_000_000_000  # for the reply to reach the host


class Watchdog(Service):
    """systemd restarts firmware whose loop hangs."""

    def __init__(self, device: DeviceState) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self._usual_us = int(os.environ.get("WATCHDOG_USEC", 0))
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._due_ns = 0
        device.trackers.before_build = self._allow_build

    def on_step(self, now_ns: int) -> None:
        if now_ns >= self._due_ns:
            self._due_ns = now_ns + WATCHDOG_INTERVAL_NS
            self._feed(self._usual_us)

    def _allow_build(self) -> None:
        """The first face tracker loads its kernels, or OpenCV, from the card, inside the loop."""
        self._feed(BUILD_US)
        self._due_ns = 0

    def _feed(self, timeout_us: int) -> None:
        if self._address:
            self._socket.sendto(f"READY=1\nWATCHDOG_USEC={timeout_us}\nWATCHDOG=1".encode(), self._address)


class Updates(Service):
    """Confirms trial firmware once it has run a while and heard a host, which shows it can take updates."""

    capabilities = ("firmware",)

    def __init__(self, device: DeviceState, slots: Slots, running: str, starts: Path) -> None:
        self.on_trial = bool(running) and running == slots.trial
        self._device = device
        self._slots = slots
        self._running = running
        self._starts = starts
        self._started_ns: int | None = None
        self._restart_ns: int | None = None
        self._steady = False
        device.uploads.accept("firmware", MAX_FIRMWARE_BYTES, self._install)

    def on_step(self, now_ns: int) -> None:
        if self._started_ns is None:
            self._started_ns = now_ns
        if not self._steady and now_ns - self._started_ns > PROVING_NS:
            self._steady = True
            if self._running == self._slots.active or self.on_trial:
                self._starts.unlink(missing_ok=True)
        if self._steady and self.on_trial and self._device.host.packet_count:
            self._slots.confirm()
            self.on_trial = False
            signal.alarm(0)
        if self._restart_ns is not None and now_ns > self._restart_ns:
            self._device.stop()

    def _install(self, bundle: bytes) -> None:
        if self.on_trial:
            raise ValueError("The last update is still proving itself. Try again in ten seconds.")
        self._slots.install(bundle)
        self._restart_ns = self._device.clock.now_ns() + RESTART_DELAY_NS
