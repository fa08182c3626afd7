"""The firmware's entry point on the board. main.py calls `run`."""

import gc
import os
import time

import machine
import pyb
import sensor

from ...device.diagnostics import Diagnostics, Log
from ...device.file_store import FileStore
from ...device.interfaces import Camera, Clock
from ...device.loop import Device
from ...device.pointer_service import PointerService
from ...device.status_led import StatusLed
from ...imaging.frame import Frame
from .usb import STORE, SerialLink, UsbMouse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GREEN_LED = 2
SWITCH_PIN = "P0"
WATCHDOG_MS = 20_000


class TicksClock(Clock):
    """The board's ticks wrap every 18 minutes, and the loop asks far more often."""

    def __init__(self) -> None:
        self._ticks = time.ticks_us()
        self._now_ns = 0

    def now_ns(self) -> int:
        ticks = time.ticks_us()
        self._now_ns += 1000 * time.ticks_diff(ticks, self._ticks)
        self._ticks = ticks
        return self._now_ns


class SensorCamera(Camera):
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._ready = False

    def read(self, timeout_s: float) -> Frame:
        ready, self._ready = self._ready, False  # an exception leaves it to be reset
        if not ready:
            sensor.reset()
            sensor.set_pixformat(sensor.GRAYSCALE)
            sensor.set_framesize(sensor.VGA)
        picture = sensor.snapshot()
        self._ready = True
        width = picture.width()
        return Frame(picture.bytearray(), width, picture.height(), width, self._clock.now_ns())

    def describe(self) -> "dict[str, Any]":
        return {"name": "OpenMV sensor"}


def facts() -> "dict[str, Any]":
    gc.collect()  # or garbage is counted, up to the whole heap
    return {"board": os.uname().machine if hasattr(os, "uname") else "", "memory_mb": gc.mem_alloc() / 1e6}


def run() -> None:
    clock = TicksClock()
    device = Device(SensorCamera(clock), SerialLink(), FileStore(STORE), clock)
    switch, led = machine.Pin(SWITCH_PIN, machine.Pin.IN, machine.Pin.PULL_UP), pyb.LED(GREEN_LED)
    pointing = PointerService(device, UsbMouse().write, lambda: not switch.value())
    device.add(pointing)
    device.add(StatusLed(device, pointing, lambda lit: led.on() if lit else led.off()))
    device.add(Diagnostics(device, Log(), facts))
    watchdog = machine.WDT(timeout=WATCHDOG_MS)
    while True:
        device.step()
        watchdog.feed()
