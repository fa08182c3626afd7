"""The settings file on the card's boot partition, which any computer can edit."""

import json
import re
from pathlib import Path
from typing import Any

from ... import settings
from ...device.interfaces import Store
from ...messages import USB_PRODUCT_ID, USB_VENDOR_ID

DEFAULT_USB_ID = f"{USB_VENDOR_ID:04x}:{USB_PRODUCT_ID:04x}"


def check(values: dict[str, Any]) -> None:
    usb_ids(values)
    settings.check(_device_settings(values))


def read(path: Path) -> dict[str, Any]:
    """Raises ValueError, with a message for the user. No file is no settings."""
    try:
        values = json.loads(path.read_bytes())
        if not isinstance(values, dict):
            raise ValueError("It must hold one object in braces.")
        values = {
            k.strip().lower(): v.strip().lower() if isinstance(v, str) else v for k, v in values.items()
        }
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
