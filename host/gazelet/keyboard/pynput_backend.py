"""Keystrokes on Windows and macOS, which both take a character whatever the layout."""

import sys
from collections.abc import Sequence

from pynput.keyboard import Controller, Key

from gazelet.keyboard.backend import KeyBackend
from gazelet.keyboard.editor import Stroke
from gazelet.macos import require_accessibility

RENAMED = {"super": "cmd", "command": "cmd" if sys.platform == "darwin" else "ctrl", " ": "space"}


class PynputKeys(KeyBackend):
    def __init__(self) -> None:
        require_accessibility()
        self._keyboard = Controller()

    def send(self, strokes: Sequence[Stroke]) -> None:
        for stroke in strokes:
            with self._keyboard.pressed(*map(_key, sorted(stroke.modifiers))):
                self._keyboard.tap(_key(stroke.key))


def _key(name: str) -> Key | str:
    name = RENAMED.get(name, name)
    return name if len(name) == 1 else Key[name]
