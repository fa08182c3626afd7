"""The text before the caret as far as the keyboard has typed it, and the keystrokes that change it.

Invariant: it erases unasked only what it has itself just typed. Whatever may move the caret ends that.
"""

import re
import unicodedata
from dataclasses import dataclass

from gazelet.keyboard.vocabulary import is_typable

BACKSPACE, ENTER = "backspace", "enter"
CLOSING, SENTENCE_ENDS = ",.?!:;)", (". ", "? ", "! ")
MASK = "•"
MAX_TEXT, MAX_EDITS = 1000, 50
_CODE_POINT = re.compile(r"(?:u\+)?([0-9a-f]{2,6})$", re.IGNORECASE)


@dataclass(frozen=True)
class Stroke:
    """A press and its release. `key` is a character or a key's name. No key is ever left down.

    Modifiers are shift, ctrl, alt, super, and command: the one that this system's shortcuts use.
    """

    key: str
    modifiers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Edit:
    erased: str
    typed: str
    spelled: bool


def accented(letter: str, mark: str) -> str:
    """Empty unless the two make one character: programs differ in how much of a cluster Backspace erases."""
    composed = unicodedata.normalize("NFC", letter + mark)
    return composed if letter and len(composed) == 1 else ""


class Editor:
    def __init__(self) -> None:
        self.text = ""
        self.strokes: list[Stroke] = []  # for the caller to take
        self._edits: list[_Edit] = []
        self._spoken = 0  # how much of the text

    @property
    def can_undo(self) -> bool:
        return bool(self._edits)

    @property
    def starts_sentence(self) -> bool:
        return self.text.endswith(SENTENCE_ENDS)

    @property
    def spelled_word(self) -> str:
        """The word that has just been spelled, unless it is hidden."""
        last = self._edits[-1].typed.strip() if self._edits and self._edits[-1].spelled else ""
        return "" if MASK in last else last

    @property
    def unspoken(self) -> str:
        return self.text[self._spoken :].replace(MASK, "").strip()

    def mark_spoken(self) -> None:
        self._spoken = len(self.text)

    def type_word(self, word: str) -> None:
        """With a space after it. Punctuation moves up to the word before."""
        if len(word) == 1 and word in CLOSING:
            self._edit(self._own_space(), word + " ")
        else:
            self._edit(0, " " * self.text[-1:].isalnum() + word + " ")

    def spell(self, character: str, hidden: bool = False) -> None:
        if hidden:
            self._edit(0, MASK, spelled=True)
            self.strokes[-1] = Stroke(character)
        elif unicodedata.combining(character):
            if letter := accented(self.text[-1:], character):
                self._edit(1, letter, spelled=True)
        else:
            self._edit(self._own_space() if character in CLOSING else 0, character, spelled=True)

    def convert_code_point(self) -> bool:
        """Turns the hexadecimal digits that were just spelled into their character."""
        found = _CODE_POINT.search(self.spelled_word) if not self.text.endswith(" ") else None
        if not found or int(found[1], 16) > 0x10FFFF:
            return False
        character = chr(int(found[1], 16))
        if not is_typable(character):
            return False
        self._edit(len(found[0]), character, spelled=True)
        return True

    def press(self, key: str, modifiers: frozenset[str] = frozenset()) -> None:
        if key == BACKSPACE and not modifiers and self.text:
            self._edit(1, "", spelled=True)
            return
        if key == ENTER and self._own_space():
            self._replace(1, "")
        self.strokes.append(Stroke(key, modifiers))
        self.forget()

    def undo(self) -> None:
        """Takes back the last word, whether glanced or spelled."""
        if self._edits:
            edit = self._edits.pop()
            self._replace(len(edit.typed), edit.erased)

    def forget(self) -> None:
        self.text, self._edits, self._spoken = "", [], 0

    def _own_space(self) -> int:
        """1 if the text ends in a space that came with a word."""
        return int(bool(self._edits) and not self._edits[-1].spelled and self.text.endswith(" "))

    def _edit(self, erase: int, typed: str, spelled: bool = False) -> None:
        edit = _Edit(self.text[len(self.text) - erase :], typed, spelled)
        self._replace(erase, typed)
        last = self._edits[-1] if self._edits else None
        if last and spelled and (erase or (last.spelled and not last.typed.endswith(" "))):
            # It goes on with the word before, or changes it.
            self._edits.pop()
            kept = len(last.typed) - erase
            if kept < 0:
                edit = _Edit(edit.erased + last.erased, typed, True)
            else:
                edit = _Edit(last.erased, last.typed[:kept] + typed, True)
        if MASK in edit.erased:  # a hidden character is not known, so it cannot be put back
            self._edits = []
        elif edit.erased or edit.typed:
            self._edits = [*self._edits[1 - MAX_EDITS :], edit]

    def _replace(self, erase: int, typed: str) -> None:
        self.strokes += [Stroke(BACKSPACE)] * erase + [Stroke(character) for character in typed]
        kept = self.text[: len(self.text) - erase]
        excess = max(0, len(kept + typed) - MAX_TEXT)
        self._spoken = max(0, min(self._spoken, len(kept)) - excess)
        self.text = (kept + typed)[excess:]
