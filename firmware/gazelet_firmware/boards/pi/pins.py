"""The switch and the lights. config.txt hands their pins to kernel drivers, which work alike on every Pi."""

import os
import struct
from pathlib import Path

SWITCH_CODE = 256  # BTN_0
_EVENT = struct.Struct("llHHi")  # seconds, microseconds, type, code, value
_EV_KEY = 1
_WORD_BITS = 8 * struct.calcsize("l")


class Switch:
    def __init__(self, root: Path = Path("/")) -> None:
        self._held = False
        self._descriptors = [
            os.open(root / "dev/input" / keys.parents[2].name, os.O_RDONLY | os.O_NONBLOCK | os.O_CLOEXEC)
            for keys in root.glob("sys/class/input/event*/device/capabilities/key")
            if _bitmap(keys.read_text()) == 1 << SWITCH_CODE
        ]

    def down(self) -> bool:
        """Also true after a press so short that it ended since the last call."""
        pressed = False
        for descriptor in self._descriptors:
            try:
                events = os.read(descriptor, 64 * _EVENT.size)
            except OSError:
                continue
            for _, _, kind, _, value in _EVENT.iter_unpack(events):
                if kind == _EV_KEY:
                    self._held = bool(value)
                    pressed |= self._held
        return pressed or self._held


class Leds:
    """The board's green light, and the optional one on the header."""

    def __init__(self, root: Path = Path("/")) -> None:
        paths = [root / "sys/class/leds" / name / "brightness" for name in ("ACT", "gazelet")]
        self._paths = [path for path in paths if os.access(path, os.W_OK)]

    def switch(self, lit: bool) -> None:
        for path in self._paths:
            path.write_text("1" if lit else "0")


def _bitmap(words: str) -> int:
    return sum(int(word, 16) << _WORD_BITS * place for place, word in enumerate(reversed(words.split())))
