"""What each key does to the text, the voice and the person's vocabulary. It knows nothing of gaze.

Invariant: only a glanced word that is kept teaches it anything. Spelled text does not, unless it is added.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from gazelet.keyboard.editor import Editor, accented
from gazelet.keyboard.events import Call, Event, Say
from gazelet.keyboard.lexicon import can_trace
from gazelet.keyboard.vocabulary import MAX_PHRASE_LENGTH, MAX_PHRASES, Vocabulary

MODIFIERS = ("shift", "ctrl", "alt", "super")
MODES = ("hide", "talk_only")
SHORTCUTS = {"select_all": "a", "cut": "x", "copy": "c", "paste": "v", "revert": "z"}
PHRASE = "phrase"
EXAMPLE_LETTERS = "acos"


class Composer:
    """`news` is what it has learned since the caller last stored and replaced it."""

    def __init__(self, vocabulary: Vocabulary, stock_phrases: Sequence[str]) -> None:
        self.editor = Editor()
        self.vocabulary = vocabulary
        self.news = Vocabulary()
        self.in_force: set[str] = set()  # modes, and modifiers for the next key
        self.message = ""
        self._stock_phrases = stock_phrases
        self._said = ""
        self._events: list[Event] = []

    @property
    def phrases(self) -> list[str]:
        """Saved ones fill the free keys and then the last stock ones, so that the others stay in place."""
        saved = [phrase for phrase in self.vocabulary.phrases if phrase not in self._stock_phrases]
        stock = self._stock_phrases[: max(0, MAX_PHRASES - len(saved))]
        return [*stock, *saved[-MAX_PHRASES:]]

    def phrase_on(self, command: str) -> str | None:
        """None if that is no phrase's key, and empty if it is free."""
        number = command.removeprefix(PHRASE)
        if number == command or not number.isdigit():
            return None
        return "".join(self.phrases[int(number) - 1 : int(number)])

    def cased(self, word: str) -> str:
        """Shift gives a capital, or takes away the one that starts a sentence."""
        capital = ("shift" in self.in_force) != self.editor.starts_sentence
        return word[0].upper() + word[1:] if capital else word

    def result_of(self, character: str) -> str:
        """What its key would give. A combining mark shows on the letter before, or on an example."""
        if unicodedata.combining(character):
            marked = (accented(letter, character) for letter in (self.editor.text[-1:], *EXAMPLE_LETTERS))
            return next(filter(None, marked), character)
        capital = character.upper()
        return capital if "shift" in self.in_force and len(capital) == 1 else character

    def can(self, command: str) -> bool:
        """Whether the key has anything to do."""
        word = self.editor.spelled_word
        match command:
            case "undo":
                return self.editor.can_undo
            case "speak":
                return bool(self.editor.unspoken or self._said)
            case "save":
                return 0 < len(self.editor.unspoken or self._said) <= MAX_PHRASE_LENGTH
            case "type_phrase":
                return bool(self._said)
            case "add":
                return can_trace(word)
            case "code":
                return bool(word)
        if len(command) == 1 and unicodedata.combining(command):
            return bool(accented(self.editor.text[-1:], command)) and "hide" not in self.in_force
        return self.phrase_on(command) != ""

    def type_word(self, word: str) -> str:
        """Returns the form to learn: with its capital where that did not start a sentence, as in a name."""
        typed, is_first = self.cased(word), self.editor.starts_sentence or not self.editor.text
        self.editor.type_word(typed)
        self.release_modifiers()
        return word if is_first else typed

    def run(self, command: str) -> None:
        editor = self.editor
        if command in (*MODIFIERS, *MODES):
            self.in_force ^= {command}
            if command == "talk_only":  # the text and the program's no longer match
                editor.forget()
            return
        if command == "undo":
            editor.undo()
        elif command == "speak" or self.phrase_on(command):
            self._said = self.phrase_on(command) or editor.unspoken or self._said
            self._events.append(Say(self._said))
            if command == "speak":
                editor.mark_spoken()
        elif command in ("hush", "call"):
            self._events.append(Say("") if command == "hush" else Call())
        elif command == "type_phrase":
            editor.type_word(self._said)
            editor.mark_spoken()
        elif command == "save":
            self.learn(Vocabulary(phrases=[editor.unspoken or self._said]))
            self.message = "Saved as a phrase"
        elif command == "add":
            self.learn(Vocabulary(added={editor.spelled_word}))
            self.message = "Added to your words"
        elif command == "code":
            self.message = "" if editor.convert_code_point() else "First spell its code, such as u+3a9"
        else:
            self._press(" " if command == "space" else command)
        self.release_modifiers()

    def keep(self, word: str, previous: str) -> None:
        pairs = [(previous, word)] if previous else []
        self.learn(Vocabulary(Counter([word]), Counter(pairs)))

    def learn(self, news: Vocabulary) -> None:
        self.vocabulary.merge(news)
        self.news.merge(news)

    def release_modifiers(self) -> None:
        self.in_force -= set(MODIFIERS)

    def take_events(self) -> list[Event]:
        strokes = [] if "talk_only" in self.in_force else self.editor.strokes
        events, self._events, self.editor.strokes = [*strokes, *self._events], [], []
        return events

    def _press(self, key: str) -> None:
        modifiers = frozenset(self.in_force.intersection(MODIFIERS))
        if key in SHORTCUTS:
            self.editor.press(SHORTCUTS[key], modifiers | {"command"})
        elif len(key) > 1 or modifiers - {"shift"}:
            self.editor.press(key, modifiers)
        else:
            character = key if unicodedata.combining(key) else self.result_of(key)
            self.editor.spell(character, hidden="hide" in self.in_force)
