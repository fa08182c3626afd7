"""A person's vocabulary on disk, beside their profile. docs/reference/formats.md describes it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gazelet.errors import GazeletError
from gazelet.files.atomic import remove_partials, write_atomically
from gazelet.files.json_document import Document
from gazelet.keyboard.vocabulary import MAX_PHRASE_LENGTH, Vocabulary, is_typable
from gazelet.storage import profile_store

VERSION = 1
MAX_COUNT = 10**9


def path_for(profile: Path) -> Path:
    return profile_store.sidecar(profile, profile_store.WORDS)


def load_vocabulary(path: Path) -> Vocabulary:
    if not path.exists():
        return Vocabulary()
    document = Document.read(path)
    document.require_version(VERSION)
    return Vocabulary(
        Counter(dict(_rows(document, "words", str, int))),
        Counter({(first, word): count for first, word, count in _rows(document, "pairs", str, str, int)}),
        {word for (word,) in _rows(document, "added", str)},
        [phrase for (phrase,) in _rows(document, "phrases", str)],
    )


@contextmanager
def changing(path: Path, *, wait: bool) -> Iterator[Vocabulary]:
    """Reads, and writes back. So a running keyboard never restores what a command has erased meanwhile."""
    with profile_store.locked(path, wait=wait):
        vocabulary = load_vocabulary(path)
        yield vocabulary
        # Sorted, so that the file does not tell what was typed after what, beyond the pairs.
        content = {
            "version": VERSION,
            "words": sorted(vocabulary.words.items()),
            "pairs": sorted((*pair, count) for pair, count in vocabulary.pairs.items()),
            "added": sorted(vocabulary.added),
            "phrases": vocabulary.phrases,
        }
        write_atomically(path, json.dumps(content, ensure_ascii=False, separators=(",", ":")), private=True)


def erase_vocabulary(path: Path) -> None:
    with profile_store.locked(path, wait=True):
        remove_partials(path)
        path.unlink(missing_ok=True)


def _rows(document: Document, name: str, *kinds: type) -> list[Any]:
    found = document.values.get(name, [])
    rows: list[Any] = (
        [row if len(kinds) > 1 else [row] for row in found] if isinstance(found, list) else [None]
    )
    for row in rows:
        if not (isinstance(row, list) and tuple(map(type, row)) == kinds and all(map(_is_sound, row))):
            raise GazeletError(
                f"{document.origin} has damaged {name}. Correct it, or run `gazelet words erase --all`."
            )
    return rows


def _is_sound(value: str | int) -> bool:
    if isinstance(value, int):
        return 0 < value < MAX_COUNT
    return 0 < len(value) <= MAX_PHRASE_LENGTH and is_typable(value)
