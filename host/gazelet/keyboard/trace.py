"""The word that is being glanced: its looks, and the words that they suggest."""

from collections.abc import Mapping
from dataclasses import dataclass

from gazelet.keyboard.decoder import Candidate, Decoder, Look
from gazelet.keyboard.gaze_offset import GazeOffset, Miss
from gazelet.keyboard.lexicon import Lexicon

CANDIDATES = 5
LEAST_SCORE = -16.0  # below it the looks are idle, and nothing is offered
MAX_LOOKS = 40
WORTH_REVISING = 0.1  # in key widths


@dataclass
class _Glance:
    gaze: complex
    decoded: complex
    start_s: float
    end_s: float


class Trace:
    """Points are in key widths. `refused` is a word that was just undone, and so does not come first."""

    def __init__(
        self, lexicon: Lexicon, centres: Mapping[str, complex], offset: GazeOffset, refused: str = ""
    ) -> None:
        self.candidates: list[Candidate] = []
        self.glances: list[_Glance] = []
        self._decoder = Decoder(lexicon, centres)
        self._centres = centres
        self._offset = offset
        self._refused = refused
        self._shown: set[str] = set()

    def add(self, gaze: complex, start_s: float, time_s: float) -> None:
        if self.glances and abs((last := self.glances[-1]).gaze - last.decoded) > WORTH_REVISING:
            self._decoder.revise(self._look(last.gaze))
        self.glances.append(_Glance(gaze, gaze, start_s, time_s))
        self._decoder.add(self._look(gaze))
        self._shown.update(candidate.word for candidate in self.candidates[:1])
        found = self._decoder.candidates(CANDIDATES, self._shown)
        if len(found) > 1 and found[0].word == self._refused:
            found[:2] = found[1::-1]
        self.candidates = found if found and found[0].score > LEAST_SCORE else []

    def extend(self, gaze: complex, time_s: float) -> None:
        """The last look goes on."""
        self.glances[-1].gaze, self.glances[-1].end_s = gaze, time_s

    def misses(self, candidate: Candidate) -> list[Miss]:
        glances = ((self.glances[number], letter) for number, letter in candidate.matches)
        return [Miss(each.gaze, self._centres[letter], each.start_s, each.end_s) for each, letter in glances]

    def _look(self, gaze: complex) -> Look:
        point, uncertainty = self._offset.correct(gaze)
        return Look(point, self._offset.scatter, uncertainty)
