"""JSON objects that people may have edited, and the screen that several of them describe."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gazelet.errors import GazeletError
from gazelet.files.csv_table import plain_name
from gazelet.screen import Screen

MAX_DOCUMENT_BYTES = 2**20
MAX_SCREEN_PX = 32767


class Document:
    """Keys match in any letter case. `origin` starts every error message."""

    def __init__(self, values: object, origin: str) -> None:
        if not isinstance(values, dict):
            raise GazeletError(f"{origin} must be a JSON object, in braces.")
        self.values: dict[str, Any] = {plain_name(key): value for key, value in values.items()}
        self.origin = origin

    @classmethod
    def parse(cls, content: bytes, origin: str) -> "Document":
        if len(content) > MAX_DOCUMENT_BYTES:
            raise GazeletError(
                f"{origin} is larger than {MAX_DOCUMENT_BYTES >> 20} MB. Is it the right file?"
            )
        try:
            return cls(json.loads(content, object_pairs_hook=_without_repeats), origin)
        except (ValueError, RecursionError) as error:
            raise GazeletError(f"{origin} is not valid JSON: {error}. Correct it.") from error

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            with path.open("rb") as file:
                return cls.parse(file.read(MAX_DOCUMENT_BYTES + 1), str(path))
        except OSError as error:
            raise GazeletError(f"Cannot read {path}: {error.strerror}.") from error

    def section(self, name: str) -> "Document":
        values = self.values.get(name)
        return Document({} if values is None else values, f"{self.origin}: {name}")

    def positive(self, name: str) -> float | None:
        value = self.values.get(name)
        if value is None:
            return None
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not 0 < number < math.inf:
            raise GazeletError(f"{self.origin}: {name} is {json.dumps(value)}. Give a positive number.")
        return number

    def choice(self, name: str, choices: Sequence[str], default: str | None = None) -> str:
        value = self.values.get(name)
        if value is None and default is not None:
            return default
        if (text := str(value).strip().lower()) not in choices:
            raise GazeletError(
                f"{self.origin}: {name} is {json.dumps(value)}. Choose from {', '.join(choices)}."
            )
        return text

    def require_version(self, newest: int) -> None:
        if (version := self.positive("version") or 1) > newest:
            raise GazeletError(
                f"{self.origin} has format {version:g}, and this release reads {newest}. Update gazelet."
            )

    def screen(self) -> Screen:
        section = self.section("screen")
        width_px, height_px = section._pixels("width_px"), section._pixels("height_px")
        return Screen(width_px, height_px, section.positive("width_mm"), section.positive("height_mm"))

    def _pixels(self, name: str) -> int:
        number = self.positive(name)
        if number is None or number % 1 or number > MAX_SCREEN_PX:
            raise GazeletError(f"{self.origin} needs {name}, a whole number up to {MAX_SCREEN_PX}.")
        return int(number)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for key, value in pairs:
        if seen.setdefault(plain_name(key), value) is not value and seen[plain_name(key)] != value:
            raise ValueError(f"{key} is given twice")
    return dict(pairs)
