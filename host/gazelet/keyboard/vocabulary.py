"""What the keyboard knows of one person's language: counts, with no order or time."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import TypeVar

MAX_WORDS, MAX_PAIRS, MAX_PHRASES = 5000, 10_000, 12
MAX_WORD_LENGTH, MAX_PHRASE_LENGTH = 40, 300

Entry = TypeVar("Entry")


def is_typable(text: str) -> bool:
    """Free of control characters, which would press keys such as Enter, and of lone surrogates."""
    return not any(unicodedata.category(character) in ("Cc", "Cs") for character in text)


@dataclass
class Vocabulary:
    """`added` are the words that the person asked for. They are never dropped to make room."""

    words: Counter[str] = field(default_factory=Counter)
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    added: set[str] = field(default_factory=set)
    phrases: list[str] = field(default_factory=list)

    def merge(self, news: "Vocabulary") -> None:
        """Past a limit, the least used make room for the new."""
        self.words = _merged(self.words, news.words, MAX_WORDS)
        self.pairs = _merged(self.pairs, news.pairs, MAX_PAIRS)
        self.added |= news.added
        self.phrases += [phrase for phrase in news.phrases if phrase not in self.phrases]

    def erase(self, text: str) -> bool:
        """A word with its pairs, or a phrase, in any letter case. False if it was not known."""
        wanted, before = text.casefold(), self._size()
        self.words = Counter({word: n for word, n in self.words.items() if word.casefold() != wanted})
        self.pairs = Counter(
            {pair: n for pair, n in self.pairs.items() if wanted not in map(str.casefold, pair)}
        )
        self.added = {word for word in self.added if word.casefold() != wanted}
        self.phrases = [phrase for phrase in self.phrases if phrase.casefold() != wanted]
        return self._size() < before

    def _size(self) -> int:
        return len(self.words) + len(self.pairs) + len(self.added) + len(self.phrases)


def _merged(old: Counter[Entry], news: Counter[Entry], limit: int) -> Counter[Entry]:
    old.update(news)
    if len(old) <= limit:
        return old
    return Counter({entry: old[entry] for entry in sorted(old, key=lambda e: (e in news, old[e]))[-limit:]})
