"""Keystrokes on Windows and macOS, which both take a character whatever the layout."""

import sys
from collections.abc import Sequence

from pynput.keyboard import Controller, Key, KeyCode

from gazelet.keyboard.backend import KeyBackend
from gazelet.keyboard.editor import Stroke
from gazelet.macos import require_accessibility

RENAMED = {"super": "cmd", "command": "cmd" if sys.platform == "darwin" else "ctrl", " ": "space"}
KEYEVENTF_KEYUP, KEYEVENTF_UNICODE = 2, 4


class PynputKeys(KeyBackend):
    def __init__(self) -> None:
        require_accessibility()
        self._keyboard = Controller()

    def send(self, strokes: Sequence[Stroke]) -> None:
        for stroke in strokes:
            with self._keyboard.pressed(*map(_key, sorted(stroke.modifiers))):
                self._keyboard.tap(_main_key(stroke))


class WindowsCharacter(KeyCode):
    """Sent as itself. pynput would press its key, which Caps Lock changes, and which may be a dead one."""

    def _parameters(self, is_press: bool) -> dict[str, int]:
        flags = KEYEVENTF_UNICODE | (0 if is_press else KEYEVENTF_KEYUP)
        return {"dwFlags": flags, "wVk": 0, "wScan": ord(self.char or "")}


def _main_key(stroke: Stroke) -> Key | KeyCode | str:
    key = _key(stroke.key)
    if sys.platform == "win32" and isinstance(key, str):
        if not stroke.modifiers and ord(key) <= 0xFFFF:  # pynput sends the rest as themselves
            return WindowsCharacter.from_char(key)
        if key.isascii() and key.isalnum():  # a shortcut needs the key, also with Shift or a Russian layout
            return KeyCode.from_vk(ord(key.upper()))
    return key


def _key(name: str) -> Key | str:
    name = RENAMED.get(name, name)
    return name if len(name) == 1 else Key[name]
