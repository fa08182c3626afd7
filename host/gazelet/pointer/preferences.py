"""What a person has changed by eye, kept beside their profile for the next start."""

import json
from pathlib import Path
from typing import Any

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet.files.json_document import Document
from gazelet.storage import profile_store

VERSION = 1
RANGES = {"dwell_s": (0.2, 10), "scroll_per_s": (1, 50)}
KEEP_EYE_PICTURES = "keep_eye_pictures"
SWITCHES = ("zoom", "sounds", "tab_on_right", KEEP_EYE_PICTURES)


class Preferences:
    """A device keeps the dwell time itself, for when it works alone. A simulated person keeps nothing."""

    def __init__(self, client: Client, profile: Path) -> None:
        self._client, self._profile = client, profile
        self._path = profile_store.sidecar(profile, profile_store.PREFERENCES)

    def load(self) -> dict[str, Any]:
        values = {} if self._client.info.simulated_screen else _read(self._path)
        return {name: value for name, value in values.items() if name != "dwell_s" or self._client.local}

    def save(self, changes: dict[str, Any]) -> None:
        """A file that cannot be read is left as it is."""
        if "dwell_s" in changes:
            self._client.configure(dwell_s=changes["dwell_s"])
        if not self._client.info.simulated_screen:
            values = {"version": VERSION} | _read(self._path) | changes
            profile_store.create_home(self._path)
            write_atomically(self._path, json.dumps(values) + "\n")
            if changes.get(KEEP_EYE_PICTURES) is False:
                profile_store.remove_sidecar(self._profile, profile_store.LOOKS)


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    document = Document.read(path)
    document.require_version(VERSION)
    values: dict[str, Any] = {
        name: document.choice(name, ("true", "false")) == "true"
        for name in SWITCHES
        if name in document.values
    }
    for name, (low, high) in RANGES.items():
        if number := document.positive(name):
            if not low <= number <= high:
                raise GazeletError(f"{path}: {name} is {number:g}. Give {low} to {high}.")
            values[name] = number
    return values
