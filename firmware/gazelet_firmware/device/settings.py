"""What can be set on a device, and the values that each setting allows."""

import json

from ..formats.reading import EYE_CHOICES
from ..pointer.options import PointerOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .interfaces import Store

_PREPARED = "with model"


class Choice:
    def __init__(self, default: object, choices: "tuple[object, ...]") -> None:
        self.default = default
        self.choices = choices

    def allows(self, value: object) -> bool:
        return type(value) is type(self.default) and value in self.choices

    def describe(self) -> str:
        return "one of " + ", ".join(json.dumps(choice) for choice in self.choices)


class Number:
    """Takes only integers if its default is one."""

    def __init__(self, default: float, low: float, high: float) -> None:
        self.default = default
        self.low = low
        self.high = high

    def allows(self, value: "Any") -> bool:
        return type(value) in (int, type(self.default)) and bool(self.low <= value <= self.high)

    def describe(self) -> str:
        kind = "whole number" if isinstance(self.default, int) else "number"
        return f"a {kind} from {self.low} to {self.high}"


DEFINITIONS: "dict[str, Choice | Number]" = {
    "eyes": Choice("auto", EYE_CHOICES),
    "text_rate_hz": Number(30, 1, 240),
    "uart": Choice("off", ("off", "text", "packets")),
    "uart_baud": Choice(115200, (9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)),
    "pointer": Choice("absolute", ("absolute", "relative", "off")),
    "pointer_follow": Choice(PointerOptions.follow, (True, False)),
    "dwell_click": Choice(PointerOptions.dwell_click, (True, False)),
    "dwell_s": Number(PointerOptions.dwell_s, 0.2, 10),
    "dwell_radius": Number(PointerOptions.dwell_radius, 0.005, 0.2),
    "blink_click": Choice(PointerOptions.blink_click, (True, False)),
    "blink_s": Number(PointerOptions.blink_s, 0.4, 1.5),
    "area_left": Number(0.0, 0, 0.95),
    "area_top": Number(0.0, 0, 0.95),
    "area_width": Number(1.0, 0.05, 1),
    "area_height": Number(1.0, 0.05, 1),
    "relative_gain": Number(1.0, 0.1, 4),
    "camera_rate_hz": Number(90, 15, 240),
    "mains_hz": Choice(50, (50, 60, 0)),
    "focus_mm": Number(600, 200, 2000),
    "lens_mm": Number(0.0, 0, 50),
    "upside_down": Choice(False, (True, False)),
    "follow_head": Choice(True, (True, False)),
}


def check(changes: "dict[str, Any]") -> None:
    """Raises ValueError, with a message for the user."""
    for name, value in changes.items():
        if name not in DEFINITIONS:
            raise ValueError(f"There is no setting {name}. Choose from {', '.join(sorted(DEFINITIONS))}.")
        if not DEFINITIONS[name].allows(value):
            raise ValueError(f"{name} cannot be {json.dumps(value)}. Give {DEFINITIONS[name].describe()}.")


class Settings:
    """Only what was changed is stored, so a later firmware's better defaults take effect."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        try:
            stored = json.loads(store.load("settings").decode())
        except ValueError:
            stored = None
        self._changed: dict[str, Any] = stored if isinstance(stored, dict) else {}
        self._prepared = self._changed.pop(_PREPARED, {})
        self.values = self._resolve()

    def __getitem__(self, name: str) -> "Any":
        return self.values[name]

    def change(self, changes: "dict[str, Any]") -> None:
        check(changes)
        changed = dict(self._changed)
        changed.update(changes)
        if changed != self._changed:
            self._store.save("settings", json.dumps(changed).encode())
            self._changed = changed
            self.values = self._resolve()

    def prepare(self, model_id: str, changes: "dict[str, Any]") -> None:
        """Stores changes that apply only once that model is stored, so one save commits both."""
        check(changes)
        stored = dict(self._changed)
        stored[_PREPARED] = {model_id: changes}
        self._store.save("settings", json.dumps(stored).encode())
        self._prepared = stored[_PREPARED]

    def adopt(self, model_id: str) -> None:
        """Applies the changes that were prepared for this model, which is now the stored one."""
        self._changed.update(self._prepared.get(model_id, {}))
        self._prepared = {}
        self.values = self._resolve()

    def _resolve(self) -> "dict[str, Any]":
        return {
            name: self._changed[name] if definition.allows(self._changed.get(name)) else definition.default
            for name, definition in DEFINITIONS.items()
        }
