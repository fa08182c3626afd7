"""Reads a language's layout from layouts.toml, and its words from wordfreq. Both are installed files."""

import gzip
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from gazelet.errors import GazeletError
from gazelet.keyboard.layout import Page

MAX_WORDS = 60_000  # beyond these, the lists are mostly names and misspellings
# Codes that systems give, for languages that wordfreq files under another.
ALIASES = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb", "nn": "nb", "tl": "fil"}


@dataclass(frozen=True)
class Language:
    code: str
    pages: dict[str, Page]
    phrases: tuple[str, ...]
    frequencies: dict[str, float]


def language_code(name: str) -> str | None:
    """From a code or a locale's name, such as pt_BR. None if there is no such word list."""
    code = name.strip().lower().replace("-", "_").partition("_")[0]
    code = ALIASES.get(code, code)
    return code if code in _layouts()["languages"] else None


def load_language(name: str) -> Language:
    layouts, code = _layouts(), language_code(name)
    if code is None:
        codes = ", ".join(sorted(layouts["languages"]))
        raise GazeletError(f"The keyboard has no words for the language {name!r}. Choose from {codes}.")
    entry = layouts["languages"][code]
    letters = layouts["arrangements"][entry["arrangement"]]
    pages = {title: Page(**{"rows": letters} | page) for title, page in layouts["pages"].items()}
    frequencies = _frequencies(code)
    for word in entry.get("capitalised", "").split():
        frequencies[word] = frequencies.pop(word.lower())
    return Language(code, pages, tuple(entry.get("phrases", ())), frequencies)


@cache
def _layouts() -> dict[str, Any]:
    return tomllib.loads(files("gazelet.keyboard").joinpath("layouts.toml").read_text(encoding="utf-8"))


def _frequencies(code: str) -> dict[str, float]:
    """Reads only the start of the file that wordfreq.read_cBpack describes. All of it would take 50 MB."""
    import msgpack
    import wordfreq

    frequencies: dict[str, float] = {}
    with gzip.open(wordfreq.available_languages()[code]) as file:
        unpacker = msgpack.Unpacker(file)
        unpacker.read_array_header()
        unpacker.skip()
        for centibels, words in enumerate(unpacker):
            frequencies |= dict.fromkeys(words, wordfreq.cB_to_freq(-centibels))
            if len(frequencies) >= MAX_WORDS:
                break
    return frequencies
