"""List, add to and erase the words and phrases that the keyboard has learned."""

import unicodedata
from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.options import ProfileOption
from gazelet.errors import GazeletError
from gazelet.keyboard.lexicon import can_trace
from gazelet.keyboard.vocabulary import (
    MAX_PHRASE_LENGTH,
    MAX_PHRASES,
    MAX_WORD_LENGTH,
    Vocabulary,
    is_typable,
)
from gazelet.keyboard.vocabulary_file import changing, erase_vocabulary, load_vocabulary, path_for
from gazelet.storage import profile_store

command = typer.Typer(rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, profile: ProfileOption = None) -> None:
    context.obj = profile
    if not context.invoked_subcommand:
        list_words(context)


@command.command("list")
def list_words(context: typer.Context, profile: ProfileOption = None) -> None:
    """Show all of it: phrases, added words, and how often each word and pair of words was kept."""
    vocabulary = load_vocabulary(_path(profile or context.obj))
    pairs = {" ".join(pair): count for pair, count in vocabulary.pairs.most_common()}
    sections = {
        "Phrases": vocabulary.phrases,
        "Added words": sorted(vocabulary.added),
        "Words": [f"{count:6}  {word}" for word, count in vocabulary.words.most_common()],
        "Pairs": [f"{count:6}  {pair}" for pair, count in pairs.items()],
    }
    shown = [
        f"{title}:" + "".join(f"\n  {line}" for line in lines) for title, lines in sections.items() if lines
    ]
    print("\n".join(shown) or "The keyboard has learned nothing.")


@command.command()
def add(
    context: typer.Context,
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Words, or phrases in quotes.")],
    phrase: Annotated[bool, typer.Option("--phrase", help="Save each as a phrase to say.")] = False,
    profile: ProfileOption = None,
) -> None:
    """Add words that can then be glanced, such as names, or phrases to say."""
    texts = [_tidied(text) for text in texts]
    for text in texts:
        if not is_typable(text) or not 0 < len(text) <= MAX_PHRASE_LENGTH:
            raise GazeletError(
                f"{text[:40]!r} cannot be added. Give 1 to {MAX_PHRASE_LENGTH} printable characters."
            )
        if not phrase and not can_trace(text):
            raise GazeletError(
                f"{text!r} is no word to glance: that has a Latin letter, no space and up to "
                f"{MAX_WORD_LENGTH} characters. For a phrase, add --phrase."
            )
    with changing(_path(profile or context.obj), wait=True) as vocabulary:
        vocabulary.merge(Vocabulary(phrases=texts) if phrase else Vocabulary(added=set(texts)))
    print(f"Added {len(set(texts))}.")
    if phrase and len(vocabulary.phrases) > MAX_PHRASES:
        print(f"The keyboard shows the newest {MAX_PHRASES} phrases. Erase some to see the others.")


@command.command()
def erase(
    context: typer.Context,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help="Words, or phrases.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="All words, pairs and phrases.")] = False,
    profile: ProfileOption = None,
) -> None:
    """Erase words with their pairs, or phrases, for good."""
    path = _path(profile or context.obj)
    if bool(texts) == everything:
        raise GazeletError("Name the words to erase, or give --all alone.")
    if everything:
        erase_vocabulary(path)
        print("Erased all that the keyboard had learned.")
        return
    with changing(path, wait=True) as vocabulary:
        unknown = [text for text in dict.fromkeys(texts or []) if not vocabulary.erase(_tidied(text))]
    if unknown:
        raise GazeletError(
            f"Not among the learned words: {', '.join(map(repr, unknown))}. Any others are erased."
        )
    print("Erased.")


def _path(profile: str | None) -> Path:
    path = profile_store.locate(profile)
    if profile and not (path.exists() or path_for(path).exists()):
        raise GazeletError(f"There is no profile {profile}. `gazelet profiles` lists them.")
    return path_for(path)


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
