"""The settings file on the card's boot partition, which any computer can edit."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...device import settings
from ...device.interfaces import Store
from ...protocol.messages import USB_PRODUCT_ID, USB_VENDOR_ID

MAX_FILE_BYTES = 65536
DEFAULT_USB_ID = f"{USB_VENDOR_ID:04x}:{USB_PRODUCT_ID:04x}"


def check(values: dict[str, Any]) -> None:
    usb_ids(values)
    settings.check(_device_settings(values))


def understood(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Settings as people type them: `"Mains-Hz": "60.0"` means mains_hz = 60."""
    values: dict[str, Any] = {}
    for typed, value in pairs:
        name, value = re.sub(r"[\s-]+", "_", typed.strip().lower()), _value(value)
        if values.setdefault(name, value) is not value and values[name] != value:
            raise ValueError(f"{name} is given twice. Remove one.")
    return values


def _value(value: Any) -> Any:
    if isinstance(value, str):
        text = value.strip().lower()
        try:
            value = float(text)
        except ValueError:
            return {"true": True, "false": False}.get(text, text)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def read(path: Path) -> dict[str, Any]:
    """Raises ValueError, with a message for the user. No file is no settings."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"It is larger than {MAX_FILE_BYTES} bytes.")
        values = json.loads(content.strip() or b"{}", object_pairs_hook=understood)
        if not isinstance(values, dict):
            raise ValueError("It must hold one object in braces.")
        check(values)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"The settings in {path} cannot be used: {error}") from error
    return values


def usb_ids(values: dict[str, Any]) -> tuple[int, int]:
    return parse_usb_id(str(values.get("usb_id", DEFAULT_USB_ID)))


def parse_usb_id(text: str) -> tuple[int, int]:
    if not re.fullmatch("[0-9a-fA-F]{4}:[0-9a-fA-F]{4}", text):
        raise ValueError(f"A USB id cannot be {text}. Give vendor and product in hex, like {DEFAULT_USB_ID}.")
    return int(text[:4], 16), int(text[5:], 16)


def apply(values: dict[str, Any], current: settings.Settings, store: Store) -> None:
    """Only what has changed on the card is applied, so later changes over USB stand."""
    applied = json.loads(store.load("card") or b"{}")
    if values != applied:
        current.change({k: v for k, v in _device_settings(values).items() if applied.get(k) != v})
        store.save("card", json.dumps(values).encode())


def _device_settings(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != "usb_id"}
