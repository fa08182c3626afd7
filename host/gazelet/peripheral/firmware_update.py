"""Sends firmware to a device, and waits to learn whether it was kept."""

import time
from contextlib import suppress
from typing import Any

from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.serial_port import find_ports

from .inspection import board_facts

TIMEOUT_S = 1800.0  # the device compiles new firmware before it starts it
POLL_S = 1.0


def stable_source_name(client: Client) -> str:
    """A restart unplugs the device, which may come back on another port."""
    name = client.connection.transport.name
    numbers = [port.serial_number for port in find_ports() if port.device == name and port.serial_number]
    return f"usb:{numbers[0]}" if numbers else name


def require_slots(client: Client) -> None:
    if "firmware" not in client.info.capabilities:
        raise GazeletError(
            f"{client.connection.transport.name} takes no firmware over serial: only a Raspberry Pi does. "
            "Copy a new bundle to a MicroPython board's drive."
        )


def await_outcome(source: str) -> dict[str, Any]:
    """The board's facts once the update is settled. Asking for them is what proves that its link works."""
    deadline_s = time.monotonic() + TIMEOUT_S
    while time.monotonic() < deadline_s:
        facts = {"update_pending": True}
        with suppress(GazeletError), connect(source) as client:
            while (facts := board_facts(client))["update_pending"] and time.monotonic() < deadline_s:
                time.sleep(POLL_S)
        if not facts["update_pending"]:
            if facts["update_failure"]:
                raise GazeletError(
                    f"The device has gone back to its old firmware. {facts['update_failure']} "
                    "`gazelet doctor --log` shows more."
                )
            return facts
        time.sleep(POLL_S)
    raise GazeletError(
        f"The device has not come back in {TIMEOUT_S / 60:.0f} minutes. Unplug it and plug it in again: it "
        "then runs its old firmware."
    )
