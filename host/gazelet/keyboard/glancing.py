"""Glance typing, from one word to the next: the trace, its candidates, and taking a word back.

Invariant: a word teaches the vocabulary and the tracker only once the person has gone on from it.
Points are complex numbers, in key widths.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from gazelet.keyboard.composer import Composer
from gazelet.keyboard.decoder import Candidate
from gazelet.keyboard.gaze_offset import GazeOffset, Miss
from gazelet.keyboard.lexicon import Lexicon
from gazelet.keyboard.trace import MAX_LOOKS, Trace


@dataclass(frozen=True)
class _Typed:
    """A word that Undo may yet take back."""

    word: str
    learned: str
    previous: str
    misses: list[Miss]
    trace: Trace
    offset: GazeOffset  # from before it


class Glancing:
    """`confirmed` are the looks of kept words, for the caller to take."""

    def __init__(self, lexicon: Lexicon, composer: Composer, centres: Mapping[str, complex]) -> None:
        self.offset = GazeOffset()
        self.confirmed: list[Miss] = []
        self._lexicon = lexicon
        self._composer = composer
        self._centres = centres
        self._typed: _Typed | None = None
        self._previous = ""
        self._is_flowing = False  # the person has stayed on the keys since the last word
        lexicon.condition(composer.vocabulary, "")  # slow the first time, so not during the first word
        self.start_over()

    @property
    def candidates(self) -> list[Candidate]:
        return (self._undone or self._trace).candidates

    @property
    def is_begun(self) -> bool:
        """A single look is more likely one in passing."""
        return len(self._trace.glances) > 1

    @property
    def certainty(self) -> float | None:
        """The best candidate's score. None for an undone word's rival, and for one look out of the blue."""
        meant = self._trace.candidates and (self.is_begun or self._is_flowing)
        return self._trace.candidates[0].score if meant else None

    @property
    def last_letter(self) -> str:
        """What the best candidate takes the last look for, if for any."""
        matches = dict(self._trace.candidates[0].matches) if self._trace.candidates else {}
        return matches.get(len(self._trace.glances) - 1, "")

    def start_over(self, refused: str = "") -> None:
        self._trace = Trace(self._lexicon, self._centres, self.offset, refused)
        self._undone: Trace | None = None

    def abandon(self) -> bool:
        """False if there was nothing to drop."""
        self._is_flowing = False
        if not (self._trace.glances or self._undone):
            return False
        self.start_over()
        return True

    def add(self, gaze: complex, start_s: float, time_s: float) -> None:
        if len(self._trace.glances) >= MAX_LOOKS:
            self.start_over()
        if not self._trace.glances:
            self._lexicon.condition(self._composer.vocabulary, self._previous)
        self._undone = None
        self._trace.add(gaze, start_s, time_s)

    def extend(self, gaze: complex, time_s: float) -> None:
        if self._trace.glances:
            self._trace.extend(gaze, time_s)

    def type(self, candidate: Candidate) -> None:
        trace = self._undone or self._trace
        misses = trace.misses(candidate)
        self.keep()
        learned = self._composer.type_word(candidate.word)
        self._typed = _Typed(candidate.word, learned, self._previous, misses, trace, self.offset)
        self.offset, self._previous = self.offset.after(misses), learned
        self._is_flowing = True
        self.start_over()

    def undo(self) -> None:
        """Drops the trace if one is begun. Else it erases the last word, and offers that word's rivals."""
        if self.is_begun:
            self.start_over()
            return
        typed = self._typed
        self._composer.run("undo")
        self.disown()
        if typed:
            self._previous = typed.previous
            self.start_over(refused=typed.word)
            typed.trace.candidates = [each for each in typed.trace.candidates if each.word != typed.word]
            self._undone = typed.trace

    def keep(self) -> None:
        typed, self._typed = self._typed, None
        if typed:
            self._composer.keep(typed.learned, typed.previous)
            self.confirmed += typed.misses

    def disown(self) -> None:
        """The text has changed in some other way. A last word that is not yet kept teaches nothing."""
        self.offset = self._typed.offset if self._typed else self.offset
        self._typed, self._previous = None, ""
        self.start_over()

    def follow_tracker(self, moved: Callable[[complex], complex]) -> None:
        """The tracker has been corrected, so that it would now report each earlier gaze elsewhere."""
        self.offset = self.offset.moved(moved)
        if typed := self._typed:
            for glance in typed.trace.glances:
                glance.gaze = moved(glance.gaze)
            misses = [replace(miss, gaze=moved(miss.gaze)) for miss in typed.misses]
            self._typed = replace(typed, misses=misses, offset=typed.offset.moved(moved))
        self.start_over()
