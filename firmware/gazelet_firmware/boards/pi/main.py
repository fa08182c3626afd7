"""The firmware's entry point on a Raspberry Pi. Its argument is the slot that it runs from, if any."""

import contextlib
import gc
import importlib
import signal
import sys
import time
from pathlib import Path
from typing import Any

from ... import __version__
from ...device.diagnostics import Diagnostics
from ...device.file_store import FileStore
from ...device.interfaces import Clock
from ...device.loop import Device
from ...device.pointer_service import PointerService
from ...device.status_led import StatusLed
from . import card_settings, paths
from .camera import CameraControl, PiCamera
from .facts import board_facts
from .log import FileLog, start_logging
from .pins import Leds, Switch
from .slots import Slots, firmware_id
from .uart import SharedLink, Uart
from .usb import GadgetMice, TtyLink
from .watchdog import Updates, Watchdog


class SensorClock(Clock):
    def now_ns(self) -> int:
        return time.monotonic_ns()  # the clock of SensorTimestamp


def main(slot: str) -> None:
    start_logging(paths.RUNTIME)
    log = FileLog(paths.RUNTIME)
    build = firmware_id(Path(__file__).parents[3])
    log.write(
        f"Starting firmware {__version__} ({build}) from {f'slot {slot}' if slot else 'the factory copy'}."
    )

    # Importing takes a Zero many seconds, so do it before the watchdog starts. The camera reports failure.
    with contextlib.suppress(Exception):
        importlib.import_module("picamera2")

    camera, store, slots = PiCamera(), FileStore(str(paths.STATE / "store")), Slots(paths.STATE)
    link = SharedLink(TtyLink(), SensorClock())
    device = Device(camera, link, store, SensorClock())
    settings_problem = ""
    try:
        card_settings.apply(card_settings.read(paths.CARD_SETTINGS), device.settings, store)
    except (ValueError, OSError) as error:
        settings_problem = str(error)
        log.write(settings_problem)

    pointing = PointerService(device, GadgetMice().write, Switch().down)
    updates = Updates(device, slots, slot, paths.RUNTIME / "starts")

    def facts() -> dict[str, Any]:
        return board_facts(paths.STATE) | {
            "build": build,
            "slot": slot,
            "update_pending": bool(slots.trial),
            "update_failure": slots.failure,
            "settings_problem": settings_problem,
        }

    led, diagnostics = StatusLed(device, pointing, Leds().switch), Diagnostics(device, log, facts)
    control, uart = CameraControl(device, camera), Uart(device, link)
    for service in (pointing, control, uart, led, diagnostics, updates, Watchdog(device)):
        device.add(service)
    signal.signal(signal.SIGTERM, lambda *_: device.stop())
    gc.freeze()  # a full collection would walk all of numba's objects, and the pointer would hitch
    try:
        device.run()
    finally:
        pointing.release()
        camera.close()


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")
