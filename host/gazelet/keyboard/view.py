"""All that the keyboard shows. The window draws this, and the simulated typist sees nothing else."""

from dataclasses import dataclass

from gazelet_firmware.pointer.keys import Key


@dataclass(frozen=True)
class Cap:
    key: Key
    label: str
    live: bool = True  # dim when there is nothing for it to do
    in_force: bool = False  # a modifier or a mode that is on


@dataclass(frozen=True)
class View:
    frame: Key
    text_line: Key
    caps: tuple[Cap, ...]
    text: str
    word: str  # what Accept would type. It follows the text, and is repeated on the letter that is `lit`
    hint: str
    lit: Key | None
    progress: float
    flashing: Key | None  # it has just been chosen


LABELS = {
    "accents": "Accents",
    "accept": "Accept",
    "add": "Add word",
    "alt": "Alt",
    "backspace": "Erase",
    "call": "Call",
    "close": "Close",
    "code": "Unicode",
    "copy": "Copy",
    "ctrl": "Ctrl",
    "cut": "Cut",
    "delete": "Delete",
    "down": "↓",
    "end": "End",
    "enter": "Enter",
    "esc": "Esc",
    "hide": "Hide",
    "home": "Home",
    "hush": "Hush",
    "keys": "More keys",
    "left": "←",
    "move": "Move",
    "page_down": "Page down",
    "page_up": "Page up",
    "paste": "Paste",
    "phrases": "Phrases",
    "revert": "Program's undo",
    "right": "→",
    "save": "Save my text",
    "select_all": "Select all",
    "shift": "Shift",
    "signs": "Signs",
    "space": "Space",
    "speak": "Speak",
    "spell": "Spell",
    "super": "Win / Cmd",
    "symbols": "123",
    "tab": "Tab",
    "talk_only": "Talk only",
    "type_phrase": "Type what I said",
    "undo": "Undo",
    "up": "↑",
    "words": "Words",
}
START_OVER = "Start over"
HINTS = {
    "words": "Glance at a word's letters. When it shows, look at Accept",
    "phrases": "Rest on a phrase to say it",
}
DWELL_HINT = "Rest on a key to press it. This line is safe to rest on"
