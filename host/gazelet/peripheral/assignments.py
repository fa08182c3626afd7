"""Settings as they are typed on a command line."""

import json
from collections.abc import Iterable
from typing import Any

from gazelet.errors import GazeletError


def parse_assignments(words: Iterable[str]) -> dict[str, Any]:
    """`dwell_s=0.8` gives a number, `blink_click=true` a truth value, and `pointer=relative` text."""
    values = {}
    for word in words:
        name, equals, text = word.lower().partition("=")
        if not equals:
            raise GazeletError(f"{word} has no value. Write NAME=VALUE, such as dwell_s=0.8.")
        try:
            value = json.loads(text)
        except ValueError:
            value = text.strip()
        values[name.strip().replace("-", "_")] = value
    return values
