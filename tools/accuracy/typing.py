"""Measure how fast a simulated typist copies phrases with the keyboard, and with a plain dwell keyboard.

    python -m tools.accuracy.typing --phrases FILE [--error-deg 1.0]

FILE has a phrase on each line. tools/accuracy/typist.py describes the typist, whose rate is not a person's.
The screen is 24 inches at 60 cm. Every ten phrases a new sitting starts, with a new offset of the gaze and a
keyboard that knows nothing of it. A word is five characters, and the last line is the words a minute.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.keyboard.controller import Keyboard
from gazelet.keyboard.language import Language, load_language
from gazelet.keyboard.layout import Page
from gazelet.keyboard.lexicon import Lexicon
from gazelet_firmware.pointer.options import PointerOptions
from tools.accuracy.typist import SCREEN, Typist

SITTING = 10  # phrases


@dataclass
class Result:
    characters: int = 0
    wrong: int = 0
    seconds: float = 0.0

    @property
    def words_a_minute(self) -> float:
        return self.characters / 5 / (self.seconds / 60)

    def __str__(self) -> str:
        wrong = self.wrong / self.characters
        return f"{self.words_a_minute:.1f} words a minute, {wrong:.2%} of characters wrong"


def plain_dwell(language: Language) -> Language:
    """The same letters in the same places, each pressed by a dwell of 0.6 s, and no key to lead astray."""
    pages = language.pages
    sides = {"left": "shift __ __", "right": "space space __"}
    spell = Page(top="symbols __ __ __ __ __ backspace", rows=pages["spell"].rows, **sides)
    symbols = Page(top="spell __ __ __ __ __ backspace", rows=pages["symbols"].rows, **sides)
    return replace(language, pages={"spell": spell, "symbols": symbols})


def measure(
    phrases: list[str], language: Language, lexicon: Lexicon, error_deg: float, seed: int = 0
) -> Result:
    result = Result()
    for start in range(0, len(phrases), SITTING):
        typist = Typist(Keyboard(SCREEN, PointerOptions(), language, lexicon), error_deg, seed + start)
        for phrase in phrases[start : start + SITTING]:
            typed, seconds = typist.copy(phrase)
            result.characters += len(phrase)
            result.wrong += edit_distance(typed, phrase)
            result.seconds += seconds
    return result


def edit_distance(first: str, second: str) -> int:
    """Levenshtein's."""
    row = list(range(len(second) + 1))
    for number, one in enumerate(first, 1):
        above, row = row, [number]
        for place, other in enumerate(second):
            row.append(min(above[place] + (one != other), above[place + 1] + 1, row[place] + 1))
    return row[-1]


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--phrases", type=Path, required=True, metavar="FILE")
    parser.add_argument("--error-deg", type=float, default=1.0, help="the mean size of the gaze's offset")
    parser.add_argument("--language", default="en")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(words)
    if not 0 <= arguments.error_deg <= 10:
        parser.error("--error-deg must be from 0 to 10")
    try:
        lines = arguments.phrases.read_text(encoding="utf-8-sig").splitlines()
        language = load_language(arguments.language)
    except (OSError, UnicodeError, GazeletError) as error:
        sys.exit(f"Cannot measure {arguments.phrases}: {error}")
    phrases = [" ".join(line.split()) for line in lines if line.strip()]
    if not phrases:
        sys.exit(f"{arguments.phrases} is empty. Give it a phrase on each line.")

    print(f"{len(phrases)} phrases, a simulated typist, gaze {arguments.error_deg:g} degrees out")
    plain = measure(phrases, plain_dwell(language), Lexicon({}), arguments.error_deg, arguments.seed)
    print(f"Plain 0.6 s dwell: {plain}")
    ours = measure(phrases, language, Lexicon(language.frequencies), arguments.error_deg, arguments.seed)
    print(f"gazelet: {ours}, {ours.words_a_minute / plain.words_a_minute:.2f} times as fast")
    print(f"{ours.words_a_minute:.1f}")


if __name__ == "__main__":
    main()
