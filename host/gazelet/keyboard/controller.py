"""The keyboard: samples in, keystrokes and speech out. Free of I/O.

On the page of words a glance at a letter only adds to a trace, and a dwell on Accept or on a suggestion
types a word. On the other pages a dwell presses a key.

Invariant: only valid gaze that has not drifted chooses a key, and gaze that stays put chooses at most one.
"""

import math
from collections.abc import Callable

from gazelet.keyboard.composer import Composer
from gazelet.keyboard.decoder import Candidate
from gazelet.keyboard.events import Event
from gazelet.keyboard.fixation import Fixation
from gazelet.keyboard.glancing import Glancing
from gazelet.keyboard.language import Language
from gazelet.keyboard.layout import Layout, centre_of, distance_to, rank_of
from gazelet.keyboard.lexicon import Lexicon
from gazelet.keyboard.view import DWELL_HINT, HINTS, LABELS, START_OVER, Cap, View
from gazelet.keyboard.vocabulary import Vocabulary
from gazelet.records.looks import Look
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet_firmware.pointer.controller import NATURAL_BLINK_S, SWITCH_BOUNCE_S
from gazelet_firmware.pointer.keys import Key
from gazelet_firmware.pointer.options import PointerOptions

WORDS = "words"
# Times as shares of the pointer's `dwell_s`.
KEY_DWELL, WEIGHTY_DWELL, QUICKEST_DWELL = 0.6, 1.0, 0.25
WEIGHTY = ("close", "call", "move", "enter")
ABANDONED = 3.0  # without a look at a key, after which a trace and any modifier are dropped
# The decoder's scores up to which Accept is as slow as any key, and from which it is quickest.
DOUBTFUL, CERTAIN = -2.0, 3.0
CLEAR_DEPTH = 0.5  # and how far inside it the gaze must be for that, in key widths
GLANCE_S = 0.03  # two frames at the least: one may be in the middle of a saccade
FLASH_S = 0.2
LONGEST_LOOK_S = 1.0
# How far outside a key a look still counts, in key widths. Less so on the line of text, which is for reading.
REACH, TEXT_LINE_REACH = 0.4, 0.1
SHOWN_TEXT = 60


class Keyboard:
    def __init__(self, screen: Screen, options: PointerOptions, language: Language, lexicon: Lexicon) -> None:
        self.is_open = self.at_top = False
        self.composer = Composer(Vocabulary(), language.phrases)
        self._options = options
        self._pages = language.pages
        self._lexicon = lexicon
        self._screen = screen
        self._time_s = self._seen_s = self._attended_s = self._chosen_s = self._switch_s = -math.inf
        self._chosen: Key | None = None
        self._caps: tuple[Cap, ...] | None = None  # kept until a label may have changed
        self._lay_out()

    def open(self, screen: Screen, vocabulary: Vocabulary) -> None:
        self.is_open, self._screen, self.composer.vocabulary = True, screen, vocabulary
        self._lay_out()

    def close(self) -> list[Event]:
        self._close()
        return self._take_events()

    def lose_caret(self) -> list[Event]:
        """Something else may have moved it, so what was typed can no longer be taken back."""
        self._fixation.restart()
        self._forget_text()
        return self._take_events()

    def follow_tracker(self, moved: Callable[[complex], complex]) -> None:
        """`moved` gives, in pixels, where the tracker, just corrected, would now put an earlier gaze."""
        pitch_px = self._layout.pitch_px
        self._glancing.follow_tracker(lambda gaze: moved(gaze * pitch_px) / pitch_px)
        self._caps = None

    def update(self, sample: Sample, switch_down: bool = False) -> list[Event]:
        step_s, self._time_s = sample.time_s - self._time_s, sample.time_s
        switched = switch_down and sample.time_s - self._switch_s > step_s + SWITCH_BOUNCE_S
        self._switch_s = sample.time_s if switch_down else self._switch_s
        if not self.is_open:
            return []
        if not 0 <= sample.time_s - self._seen_s <= NATURAL_BLINK_S:
            self._fixation.restart()
            step_s = 0.0
        if not 0 <= sample.time_s - self._attended_s <= ABANDONED * self._options.dwell_s:
            self._abandon(eyes_gone=not sample.valid)
        if sample.valid and not sample.drifted:
            self._seen_s = sample.time_s
            self._look(complex(sample.x_px, sample.y_px) / self._layout.pitch_px, step_s, switched)
        return self._take_events()

    def view(self) -> View:
        layout, composer = self._layout, self.composer
        if self._caps is None:
            self._caps = tuple(
                Cap(key, self._label(key.command), self._is_live(key), key.command in composer.in_force)
                for key in layout.keys
            )
        best = self._candidate_on("accept")
        text, word = composer.editor.text[-SHOWN_TEXT:], composer.cased(best.word) if best else ""
        hint = composer.message or ("" if text or word else HINTS.get(self._page, DWELL_HINT))
        flashing = self._chosen if self._time_s - self._chosen_s < FLASH_S else None
        lit, progress = self._lit(), min(self._progress(), 1.0)
        return View(layout.frame, layout.text_line, self._caps, text, word, hint, lit, progress, flashing)

    def _close(self) -> None:
        self.is_open = False
        self.composer.in_force &= {"talk_only"}
        self._forget_text()

    def _forget_text(self) -> None:
        self._glancing.keep()
        self._glancing.disown()
        self.composer.editor.forget()
        self._caps = None

    def _lay_out(self) -> None:
        """Afresh: the tracker's error elsewhere, or on an earlier opening, says little."""
        self._turn_to(next(iter(self._pages)))
        centres = {key.command: centre_of(key) / self._layout.pitch_px for key in self._layout.middle}
        self._glancing = Glancing(self._lexicon, self.composer, centres)
        self._fixation = Fixation()
        self._traced = 0  # the number of the fixation that was last added to the trace

    def _turn_to(self, page: str) -> None:
        if page == WORDS:  # glanced words are shown and learned, so nothing may seem to be hidden
            self.composer.in_force.discard("hide")
        self._page, self._layout = page, Layout(self._pages[page], self._screen, self.at_top)
        self._caps = None

    def _abandon(self, eyes_gone: bool) -> None:
        if eyes_gone:
            self.composer.release_modifiers()
        if self._glancing.abandon() or eyes_gone:
            self._caps = None

    def _look(self, gaze: complex, step_s: float, switched: bool) -> None:
        fixation, first = self._fixation, not self._fixation.number
        fixation.add(gaze, self._time_s, step_s)
        fixation.place(key := self._key_at(fixation.point))
        if first:  # the keyboard has appeared under a gaze that was resting on something else
            fixation.disarm(key)
        if key is None:
            return
        self._attended_s = self._time_s
        if not self._is_glanced(key):
            if self._is_live(key) and (self._progress() >= 1 or (switched and fixation.armed)):
                self._choose(key)
        elif fixation.number == self._traced:
            self._glancing.extend(fixation.point, self._time_s)
        elif fixation.key_s >= GLANCE_S:
            self._traced, self._caps, self.composer.message = fixation.number, None, ""
            self._glancing.add(fixation.point, fixation.started_s, self._time_s)

    def _key_at(self, gaze: complex) -> Key | None:
        """The nearest one, allowing for what is known of the tracker's error."""
        layout, (point, _) = self._layout, self._glancing.offset.correct(gaze)
        point *= layout.pitch_px
        edge = min(max(point.imag, 0.0), self._screen.height_px - 1.0)
        if abs(edge - point.imag) < layout.pitch_px:  # nothing else lies past the screen's edge
            point = complex(point.real, edge)
        if (key := self._fixation.key) and key.holds(point.real, point.imag):
            return key
        key = min(layout.keys, key=lambda key: distance_to(key, point))
        reach = TEXT_LINE_REACH if layout.text_line.holds(point.real, point.imag) else REACH
        return key if distance_to(key, point) <= reach * layout.pitch_px else None

    def _lit(self) -> Key | None:
        """Of the letters, the one that the best word takes the look for: it knows better than the gaze."""
        key = self._fixation.key
        if key is None or not self._is_glanced(key):
            return key
        if self._traced != self._fixation.number:
            return None
        letter = self._glancing.last_letter
        return next((each for each in self._layout.middle if each.command == letter), key)

    def _is_glanced(self, key: Key) -> bool:
        return self._page == WORDS and len(key.command) == 1

    def _is_live(self, key: Key) -> bool:
        if rank_of(key.command) is not None:
            return self._candidate_on(key.command) is not None
        return (key.command == "undo" and self._glancing.is_begun) or self.composer.can(key.command)

    def _candidate_on(self, command: str) -> Candidate | None:
        rank, candidates = rank_of(command), self._glancing.candidates
        return (
            candidates[rank] if self._page == WORDS and rank is not None and rank < len(candidates) else None
        )

    def _label(self, command: str) -> str:
        composer = self.composer
        if len(command) == 1:
            return composer.result_of(command)
        if command == "undo" and self._glancing.is_begun:
            return START_OVER
        candidate = self._candidate_on(command)
        text = composer.cased(candidate.word) if candidate else composer.phrase_on(command)
        return LABELS.get(command) or text or ""

    def _progress(self) -> float:
        key, dwell = self._fixation.key, KEY_DWELL
        if key is None or self._is_glanced(key) or not self._is_live(key):
            return 0.0
        if key.command in WEIGHTY:
            dwell = WEIGHTY_DWELL
        elif key.command == "accept" and (score := self._glancing.certainty) is not None:
            # Quick only for a likely word, and a look that cannot be one at the letter beside it.
            point, _ = self._glancing.offset.correct(self._fixation.point)
            depth = (point.real - key.left / self._layout.pitch_px) / CLEAR_DEPTH
            haste = min((score - DOUBTFUL) / (CERTAIN - DOUBTFUL), depth, 1)
            dwell += (QUICKEST_DWELL - KEY_DWELL) * max(haste, 0)
        return self._fixation.key_s / (dwell * self._options.dwell_s)

    def _choose(self, key: Key) -> None:
        command, glancing = key.command, self._glancing
        self._chosen, self._chosen_s, self._caps, self.composer.message = key, self._time_s, None, ""
        if candidate := self._candidate_on(command):
            glancing.type(candidate)
        elif command == "undo":
            glancing.undo()
        elif command == "close":
            self._close()
        elif command == "move":
            glancing.keep()
            self.at_top = not self.at_top
            self._lay_out()
            self._glancing.confirmed = glancing.confirmed
            return
        elif command in self._pages:
            glancing.abandon()
            self._turn_to(command)
        else:
            self._run(command)
        self._fixation.key = None
        self._fixation.disarm(self._key_at(self._fixation.point))

    def _run(self, command: str) -> None:
        composer, text = self.composer, self.composer.editor.text
        if command not in ("backspace", "shift"):
            self._glancing.keep()
        composer.run(command)
        if composer.editor.text != text:
            self._glancing.disown()
        if command == "enter":
            self._turn_to(next(iter(self._pages)))

    def _take_events(self) -> list[Event]:
        events, pitch_px = self.composer.take_events(), self._layout.pitch_px
        for miss in self._glancing.confirmed:
            point = miss.key * pitch_px
            duration_s = min(miss.end_s - miss.start_s, LONGEST_LOOK_S)
            events.append(Look(point.real, point.imag, miss.end_s, duration_s))
        self._glancing.confirmed = []
        return events
