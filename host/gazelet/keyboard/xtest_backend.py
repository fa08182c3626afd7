"""Keystrokes on X11, through the XTEST extension.

X sends key codes, not characters. A character that the layout in force lacks is put on a spare key code.
Each press leaves in one write with its release, so no key stays down however this program ends.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

from Xlib import XK, X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError
from Xlib.ext.xtest import fake_input

from gazelet.errors import GazeletError
from gazelet.keyboard.backend import KeyBackend
from gazelet.keyboard.editor import Stroke

KEYSYMS = {
    "backspace": XK.XK_BackSpace,
    "delete": XK.XK_Delete,
    "down": XK.XK_Down,
    "end": XK.XK_End,
    "enter": XK.XK_Return,
    "esc": XK.XK_Escape,
    "home": XK.XK_Home,
    "left": XK.XK_Left,
    "page_down": XK.XK_Next,
    "page_up": XK.XK_Prior,
    "right": XK.XK_Right,
    "tab": XK.XK_Tab,
    "up": XK.XK_Up,
}
MODIFIER_ROWS = {
    "shift": X.ShiftMapIndex,
    "ctrl": X.ControlMapIndex,
    "command": X.ControlMapIndex,
    "alt": X.Mod1MapIndex,
    "super": X.Mod4MapIndex,
}
UNICODE_KEYSYMS = 0x01000000
GROUP_SHIFT = 13  # where XKB puts the layout in force, in a modifier mask
SETTLE_S = 0.3  # a program looks a key code up only when it gets to the event


class XTestBackend(KeyBackend):
    def __init__(self) -> None:
        try:
            self._display = Display()
        except (DisplayError, OSError) as error:
            raise GazeletError("Typing needs an X11 desktop. Log in to one") from error
        self._borrowed: dict[int, float] = {}  # when each spare key code was last pressed
        self._rows: dict[int, list[int]] = {}

    def send(self, strokes: Sequence[Stroke]) -> None:
        display = self._display
        while display.pending_events():  # word of each change of the mapping, which would pile up
            display.next_event()
        first, last = display.display.info.min_keycode, display.display.info.max_keycode
        self._rows = dict(enumerate(map(list, display.get_keyboard_mapping(first, last - first + 1)), first))
        modifiers = [next((code for code in codes if code), 0) for codes in display.get_modifier_mapping()]
        mask = display.screen().root.query_pointer().mask
        caps_lock = [modifiers[X.LockMapIndex]] if mask & X.LockMask else []
        for stroke in strokes:
            code, shift = self._find(_keysym(stroke.key), mask >> GROUP_SHIFT & 3)
            names = sorted(stroke.modifiers | ({"shift"} if shift else set()))
            chord = [*dict.fromkeys(modifiers[MODIFIER_ROWS[name]] for name in names), code]
            for codes in (caps_lock, chord, caps_lock):
                for event, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
                    for each in filter(None, order):
                        fake_input(display, event, each)
            display.sync()
            if code in self._borrowed:
                self._borrowed[code] = time.monotonic()

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            for code in self._borrowed:
                self._assign(code, X.NoSymbol)
            self._display.close()

    def _find(self, keysym: int, group: int) -> tuple[int, bool]:
        """A key code, and whether it needs Shift. The core mapping starts with two groups of two levels."""
        is_character = keysym not in KEYSYMS.values()
        column = 2 * group if is_character else 0
        for level in (0, 1):
            for code, row in self._rows.items():
                if (column < 4 and row[column + level] == keysym) or (_is_lent(row) and row[0] == keysym):
                    return code, bool(level)
        # One that a killed run left behind is as good as an empty one.
        spare = [code for code, row in self._rows.items() if not any(row) or _is_lent(row)]
        if not spare:
            raise GazeletError("The system's keyboard layout has no spare key for that character")
        code = min(spare, key=lambda code: self._borrowed.get(code, 0.0))
        self._assign(code, keysym)
        self._borrowed[code] = time.monotonic()
        # Chromium hears of the change on a second connection, and drops a key that overtakes the news.
        time.sleep(SETTLE_S)
        return code, False

    def _assign(self, code: int, keysym: int) -> None:
        time.sleep(max(0.0, self._borrowed.get(code, 0.0) + SETTLE_S - time.monotonic()))
        self._rows[code] = [keysym] * 4
        self._display.change_keyboard_mapping(code, [(keysym, keysym)])
        self._display.sync()


def _keysym(key: str) -> int:
    if key in KEYSYMS:
        return int(KEYSYMS[key])
    return ord(key) if ord(key) < 0x100 else UNICODE_KEYSYMS + ord(key)


def _is_lent(row: list[int]) -> bool:
    """One character on every level, which no layout has apart from the space."""
    return (
        len(set(row) - {X.NoSymbol}) == 1
        and row[0] == row[1]
        and (0x20 < row[0] < 0x100 or row[0] >> 24 == 1)
    )
