"""The vocabulary's file, and `gazelet words`."""

import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from gazelet.keyboard.vocabulary import MAX_PAIRS, MAX_WORDS, Vocabulary
from gazelet.keyboard.vocabulary_file import changing, load_vocabulary, path_for
from gazelet.storage import profile_store

FIXTURE = Path(__file__).with_name("version-1.words")


@pytest.fixture
def path():
    path = path_for(profile_store.locate(None))
    path.parent.mkdir()
    return Path(shutil.copy(FIXTURE, path))


def test_it_lists_all_of_a_file_of_version_1(run, path):
    lines = [line.split() for line in run("words").out.splitlines()]
    for wanted in ("Tea, please", "Zoë", "3 green", "2 tea", "2 green tea"):
        assert wanted.split() in lines


def test_erasing_a_word_takes_its_pairs_and_leaves_no_trace(run, path):
    assert run("words", "erase", "GREEN", "zoe\u0308", "tea,  please").code == 0
    assert load_vocabulary(path) == Vocabulary({"tea": 2})
    assert not any(
        b"green" in file.read_bytes() for file in profile_store.home().rglob("*") if file.is_file()
    )
    assert "'green'" in run("words", "erase", "green").err
    assert run("words", "erase").code == 1
    assert run("words", "erase", "--all").code == 0
    assert not path.exists()
    assert "nothing" in run("words", "list").out


def test_words_and_phrases_are_added_to_a_private_file(run):
    assert (
        run("words", "add", "Siobhán", "R2-D2").code == run("words", "add", "--phrase", "Not now").code == 0
    )
    path = path_for(profile_store.locate(None))
    assert load_vocabulary(path) == Vocabulary(added={"Siobhán", "R2-D2"}, phrases=["Not now"])
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0  # which has no such modes


@pytest.mark.parametrize("text", ["two words", "1234", "", "a\x1bb", "x" * 41])
def test_what_cannot_be_glanced_is_refused(run, path, text):
    assert run("words", "add", "fine", text).code == 1
    assert path.read_bytes() == FIXTURE.read_bytes()


def test_words_go_with_their_profile(run, path):
    profile_store.locate(None).touch()
    profile_store.rename("default", "ada")
    assert "green" in run("words", "--profile", "ada").out
    assert "no profile bob" in run("words", "list", "--profile", "bob").err
    profile_store.delete("ada")
    assert list(profile_store.folder().iterdir()) == []


@pytest.mark.parametrize(
    "content",
    ["{", "[]", '{"version": 2}', '{"words": 3}', '{"words": [["a", -1]]}', '{"phrases": ["a\\nb"]}'],
)
def test_a_damaged_file_is_named_and_left_alone_and_can_be_erased(run, path, content):
    path.write_text(content)
    assert str(path) in run("words", "add", "word").err
    assert path.read_text() == content
    assert run("words", "erase", "--all").code == 0


def test_a_full_vocabulary_drops_its_least_used_and_can_be_read_again(path):
    words = [f"überlängliches{number}" for number in range(MAX_PAIRS)]
    with changing(path, wait=True) as vocabulary:
        vocabulary.merge(Vocabulary(Counter(words[: MAX_WORDS - 2]), Counter((word, word) for word in words)))
        vocabulary.merge(Vocabulary(Counter(["newest"])))
    stored = load_vocabulary(path)
    assert (len(stored.words), len(stored.pairs)) == (MAX_WORDS, MAX_PAIRS)
    assert {"green", "newest"} <= set(stored.words)
