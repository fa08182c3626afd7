"""The language model: general word frequencies, interpolated with the person's own words and word pairs.

A word's path is the keys that trace it. Sorted by path, the words form a trie without building one: the
words under a prefix are a range, and their probability is a difference of cumulative sums.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from gazelet.keyboard.vocabulary import MAX_WORD_LENGTH, Vocabulary

PUNCTUATION = {",": 0.03, ".": 0.04, "?": 0.006, "!": 0.003}
ADDED_FREQUENCY = 1e-4
# Witten-Bell-like: own counts weigh n / (n + this), up to a limit that leaves room for new words.
WORD_PRIOR_COUNT, PAIR_PRIOR_COUNT, MOST_PERSONAL = 500, 4, 0.6

# Letters that Unicode does not decompose, and the key that "!" shares.
_PLAIN = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "!": "?"}  # noqa: RUF001
)
_WORD = re.compile(r"[^\W\d_]+(?:['·-][^\W\d_]+)*")
_UNTRACED = re.compile(r"[^a-z,.?\n]|(.)(?=\1)")
_PAST_EVERY_KEY = "~"

Range = tuple[int, int]


def paths_of(words: list[str]) -> list[str]:
    """Without accents, apostrophes, digits or doubled letters: the gaze cannot go to where it already is."""
    plain = unicodedata.normalize("NFD", "\n".join(words).lower()).translate(_PLAIN)
    return _UNTRACED.sub("", _UNTRACED.sub("", plain)).split("\n")


def can_trace(word: str) -> bool:
    return len(word) <= MAX_WORD_LENGTH and " " not in word and paths_of([word])[0].strip(",.?") != ""


class Lexicon:
    def __init__(self, frequencies: Mapping[str, float]) -> None:
        words = [word for word in frequencies if _WORD.fullmatch(word)] + list(PUNCTUATION)
        entries = sorted(entry for entry in zip(paths_of(words), words, strict=True) if entry[0])
        self._paths, self.words = [path for path, _ in entries], [word for _, word in entries]
        self._general = np.array([PUNCTUATION.get(word) or frequencies[word] for word in self.words])
        self._places: dict[str, int | None] = {}
        self.branches = lru_cache(maxsize=8192)(self._branches)
        self.condition(Vocabulary(), "")

    def condition(self, vocabulary: Vocabulary, previous: str) -> None:
        """Sets each word's probability, for this person and after this word."""
        self._include({*vocabulary.added, *vocabulary.words})
        self.probabilities = self._general.copy()
        for word in vocabulary.added:
            if (place := self._place(word)) is not None:
                self.probabilities[place] += ADDED_FREQUENCY
        self._interpolate(vocabulary.words, WORD_PRIOR_COUNT)
        followers = {word: count for (first, word), count in vocabulary.pairs.items() if first == previous}
        self._interpolate(followers, PAIR_PRIOR_COUNT)
        self._cumulative = np.concatenate([[0.0], np.cumsum(self.probabilities)])

    def mass(self, span: Range) -> float:
        return float(self._cumulative[span[1]] - self._cumulative[span[0]])

    def span(self, prefix: str) -> Range:
        return bisect_left(self._paths, prefix), bisect_left(self._paths, prefix + _PAST_EVERY_KEY)

    def ending_at(self, path: str) -> range:
        return range(bisect_left(self._paths, path), bisect_left(self._paths, path + " "))

    def likeliest(self, start: int, end: int, count: int) -> list[int]:
        if end - start <= count:
            return list(range(start, end))
        return [start + int(at) for at in np.argpartition(self.probabilities[start:end], -count)[-count:]]

    def _branches(self, prefix: str) -> dict[str, Range]:
        """The keys that can follow, each with its words."""
        found, start, end = {}, self.ending_at(prefix).stop, self.span(prefix)[1]
        while start < end:
            key = self._paths[start][len(prefix)]
            found[key] = start, bisect_left(self._paths, prefix + key + _PAST_EVERY_KEY, start, end)
            start = found[key][1]
        return found

    def _interpolate(self, counts: Mapping[str, int], prior_count: float) -> None:
        total = sum(counts.values())
        share = min(total / (total + prior_count), MOST_PERSONAL)
        self.probabilities *= 1 - share
        for word, count in counts.items():
            if (place := self._place(word)) is not None:
                self.probabilities[place] += share * count / total

    def _place(self, word: str) -> int | None:
        if word not in self._places:
            places = self.ending_at(paths_of([word])[0])
            self._places[word] = next((place for place in places if self.words[place] == word), None)
        return self._places[word]

    def _include(self, words: Iterable[str]) -> None:
        """Inserts those that the list lacks. One that is erased again keeps a probability of 0."""
        missing = [word for word in words if self._place(word) is None]
        entries = sorted(entry for entry in zip(paths_of(missing), missing, strict=False) if entry[0])
        if not entries:
            return
        places = [bisect_left(self._paths, path) for path, _ in entries]
        self._general = np.insert(self._general, places, 0.0)
        for earlier, (place, (path, word)) in enumerate(zip(places, entries, strict=True)):
            self._paths.insert(place + earlier, path)
            self.words.insert(place + earlier, word)
        self._places.clear()
        self.branches.cache_clear()
