"""From the fixations of a glanced word to the likeliest words, by beam search over the lexicon's trie.

Points are complex numbers, in key widths. A score is the log of how much better a word explains the
fixations than idle looking around does. Tracking error is much the same throughout a word, so each
hypothesis estimates it with a Kalman filter: a word's shape counts for more than its place.
"""

import heapq
import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from gazelet.keyboard.lexicon import Lexicon

IDLE_DENSITY = 1 / 30  # idle looks fall anywhere on the thirty keys
SLIP, SLIP_VARIANCE = 0.08, 0.55  # a look at a neighbour of the letter
STRAY = math.log(0.02)  # a look that is no part of the word
LEADING = math.log(0.25)  # the same, before the word has begun
AGAIN = math.log(0.1)  # a second look at a letter
SKIPPED = math.log(0.015)  # a letter without a look
UNFINISHED = math.log(0.25)  # the person stops early, for a completion
PASSED_OVER = math.log(0.05)  # and for one that was already shown
SHARED = 0.7  # of the tracking error's variance, throughout a word

BEAM, BEAM_SKIPPING, BEAM_READ, BEAM_RANGE = 60, 6, 20, 13.0
REACH = 1.6  # and two standard deviations: letters further from a look are not tried


class Look(NamedTuple):
    point: complex  # corrected for the tracking error that is known
    scatter: float  # the variance of a fixation about its key, on each axis
    uncertainty: float  # the variance of the tracking error that remains


class Hypothesis(NamedTuple):
    score: float
    offset: complex
    offset_share: float  # what is left of the shared variance
    matches: tuple[tuple[int, str], ...]  # each look that was squarely at a letter, and the letter


class Candidate(NamedTuple):
    score: float
    word: str
    matches: tuple[tuple[int, str], ...]


Beam = dict[str, Hypothesis]  # by the path so far, likeliest first


class Decoder:
    def __init__(self, lexicon: Lexicon, centres: Mapping[str, complex]) -> None:
        self._lexicon = lexicon
        self._centres = centres
        self._count = 0
        self._before = self._beam = {"": Hypothesis(0.0, 0j, SHARED, ())}

    def add(self, look: Look) -> None:
        self._count += 1
        self._before = self._beam
        self.revise(look)

    def revise(self, look: Look) -> None:
        """Replaces the last look, whose place is better known once it has ended."""
        reach = REACH + 2 * math.sqrt(look.uncertainty)
        near = {key: look.point - at for key, at in self._centres.items() if abs(look.point - at) < reach}
        branches, found = self._lexicon.branches, dict[str, Hypothesis]()

        def offer(path: str, hypothesis: Hypothesis, cost: float) -> None:
            score = hypothesis.score + cost
            if path not in found or score > found[path].score:
                found[path] = Hypothesis(score, *hypothesis[1:])

        for rank, (path, hypothesis) in enumerate(self._before.items()):
            offer(path, hypothesis, STRAY if path else LEADING)
            following = branches(path)
            skips = [(path + key, branches(path + key)) for key in following] if rank < BEAM_SKIPPING else []
            for key, miss in near.items():
                if not (skips or key in following or path.endswith(key)):
                    continue
                matched = self._match(hypothesis, look, key, miss)
                if key in following:
                    offer(path + key, matched, 0.0)
                elif path.endswith(key):
                    offer(path, matched, AGAIN)
                for longer, after in skips:
                    if key in after:
                        offer(longer + key, matched, SKIPPED)
        self._beam = self._pruned(found)

    def candidates(self, count: int, shown: Collection[str] = ()) -> list[Candidate]:
        """Best first. `shown` are the words that the person could have taken, and looked on."""
        lexicon, best = self._lexicon, dict[str, Candidate]()
        for path, hypothesis in list(self._beam.items())[:BEAM_READ]:
            if not path:
                continue
            whole = lexicon.ending_at(path)
            for place in (*whole, *lexicon.likeliest(whole.stop, lexicon.span(path)[1], count)):
                word, probability = lexicon.words[place], lexicon.probabilities[place]
                if not probability:
                    continue
                score = hypothesis.score + math.log(probability)
                if place not in whole:
                    score += UNFINISHED + PASSED_OVER * (word in shown)
                if word not in best or score > best[word].score:
                    best[word] = Candidate(score, word, hypothesis.matches)
        return heapq.nlargest(count, best.values())

    def _match(self, hypothesis: Hypothesis, look: Look, key: str, miss: complex) -> Hypothesis:
        score, offset, share, matches = hypothesis
        shared = share * look.uncertainty
        variance = look.scatter + (1 - SHARED) * look.uncertainty + shared
        miss -= offset
        squared = abs(miss) ** 2
        square = (1 - SLIP) * _normal(squared, variance)
        density = square + SLIP * _normal(squared, variance + SLIP_VARIANCE)
        gain = square / density * shared / variance
        if square > density / 2:
            matches = (*matches, (self._count - 1, key))
        return Hypothesis(
            score + math.log(density / IDLE_DENSITY), offset + gain * miss, share * (1 - gain), matches
        )

    def _pruned(self, found: Beam) -> Beam:
        lexicon, ranked = self._lexicon, []
        for path, hypothesis in found.items():
            mass = lexicon.mass(lexicon.branches(path[:-1])[path[-1]]) if path else 1.0
            if mass > 0:
                ranked.append((hypothesis.score + math.log(mass), path))
        ranked = heapq.nlargest(BEAM, ranked)
        return {path: found[path] for rank, path in ranked if rank > ranked[0][0] - BEAM_RANGE or not path}


def _normal(squared_distance: float, variance: float) -> float:
    return math.exp(-squared_distance / (2 * variance)) / (2 * math.pi * variance)
