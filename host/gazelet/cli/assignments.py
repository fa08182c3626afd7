"""Settings as they are typed on a command line."""

from collections.abc import Iterable
from typing import Any

from gazelet.errors import GazeletError
from gazelet_firmware.boards.pi.card_settings import understood

MAX_WORD_LENGTH = 100


def parse_assignments(words: Iterable[str]) -> dict[str, Any]:
    """`dwell_s=0.8` gives a number, `blink_click=true` a truth value, and `pointer=relative` text."""
    pairs = []
    for word in words:
        name, equals, text = word.partition("=")
        if not equals or len(word) > MAX_WORD_LENGTH:
            raise GazeletError(
                f"{word[:MAX_WORD_LENGTH]} is no setting. Write NAME=VALUE, such as dwell_s=0.8."
            )
        pairs.append((name, text))
    try:
        return understood(pairs)
    except ValueError as error:
        raise GazeletError(str(error)) from error
