"""A simulated typist, who sees only what the keyboard draws. It compares designs, and is not a person.

- Finding and reaching a key takes 0.3 s, with the gaze still on the last place until the saccade.
- It stays on a letter until that lights up, and on any other key until that is chosen.
- Reading a suggestion takes 0.15 s, and the row of them must first be reached like a key.
- One look in twenty goes to a neighbour of the key that is meant, whichever key that is, and stays there
  as it would have on the right one.
- It notices a wrong text when it appears, and corrects it. It spells a word that it twice fails to find.
- If a key other than the one it looks at lights up, it shifts its gaze after 0.3 s to make up for that.
  It remembers the shift for a key that it dwells on, and lets it fade.
"""

import cmath
import math
import random
from collections.abc import Callable

from gazelet.keyboard.controller import Keyboard
from gazelet.keyboard.editor import BACKSPACE, Stroke
from gazelet.keyboard.layout import COLUMNS, SUGGESTIONS, WIDTH, centre_of
from gazelet.keyboard.lexicon import paths_of
from gazelet.keyboard.view import START_OVER, View
from gazelet.keyboard.vocabulary import Vocabulary
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.simulator.eye_motion import SACCADE_BASE_S, SACCADE_S_PER_DEG
from gazelet_firmware.pointer.keys import Key
from gazelet_firmware.tracking.gaze.fixation_filter import FixationFilter

SCREEN = Screen(1920, 1080, 531.0, 299.0)
DISTANCE_PX = 600 * 1920 / 531.0
MIDDLE = complex(960, 540)
PITCH_PX = WIDTH * SCREEN.width_px / COLUMNS
FRAME_S = 1 / 30
NOISE_DEG = 0.5  # on each axis, in each frame
LANDING_DEG = 0.25  # on each axis: nobody looks at the very middle of a key

REACH_S, READ_S, SLIP = 0.3, 0.15, 1 / 20
SHORTEST_LOOK_S, REACT_S, PATIENCE_S = 0.1, 0.3, 1.5
SHIFT_PX, LEAN_KEPT = 0.75 * PITCH_PX, 0.8
LEGIBLE_PX = 95  # 2.5 degrees from the gaze
REOPEN_S = 2 * (REACH_S + 1.0)  # the tab, then the palette's key
GIVE_UP_S = 180.0  # on one phrase, whose errors then count


def to_degrees(point: complex) -> complex:
    point = (point - MIDDLE) / DISTANCE_PX
    return complex(math.degrees(math.atan(point.real)), math.degrees(math.atan(point.imag)))


def to_pixels(angle: complex) -> complex:
    return MIDDLE + DISTANCE_PX * complex(
        math.tan(math.radians(angle.real)), math.tan(math.radians(angle.imag))
    )


def smooth_offset(mean_deg: float, frame: Key, chance: random.Random) -> Callable[[complex], complex]:
    """A constant and three waves of one to two screen widths, with this mean size over the keyboard."""

    def normal() -> complex:
        return complex(chance.gauss(0, 1), chance.gauss(0, 1))

    def direction() -> complex:
        return cmath.rect(math.tau / SCREEN.width_px / chance.uniform(1, 2), chance.uniform(0, math.tau))

    constant, waves = normal(), [(0.6 * normal(), direction(), chance.uniform(0, math.tau)) for _ in range(3)]

    def field(at: complex) -> complex:
        return constant + sum(size * math.sin((at * wave).real + phase) for size, wave, phase in waves)

    across, down = frame.right - frame.left, frame.bottom - frame.top
    grid = [
        complex(frame.left + across * x / 12, frame.top + down * y / 4) for x in range(13) for y in range(5)
    ]
    scale = mean_deg * len(grid) / sum(abs(field(at)) for at in grid)
    return lambda at: scale * field(at)


class Eyes:
    """The typist's eyes and a tracker, which feed the keyboard, and the field that takes its keystrokes."""

    def __init__(self, keyboard: Keyboard, error_deg: float, chance: random.Random) -> None:
        self.keyboard = keyboard
        self.time_s = 0.0
        self.at = MIDDLE
        self.field = ""
        self._chance = chance
        self._offset = smooth_offset(error_deg, keyboard.view().frame, chance)
        self._filter = FixationFilter(math.radians(NOISE_DEG) * DISTANCE_PX * math.sqrt(math.pi / 2))
        self._frames = 0

    def stay(self, seconds: float) -> None:
        self._move(self.at, seconds)

    def reach(self, goal: complex, seconds: float) -> None:
        """The saccade comes at the end of the time."""
        angle = to_degrees(goal) + self._noise(LANDING_DEG)
        flight_s = min(seconds, SACCADE_BASE_S + SACCADE_S_PER_DEG * abs(angle - to_degrees(self.at)))
        self.stay(seconds - flight_s)
        self._move(to_pixels(angle), flight_s)

    def _move(self, goal: complex, seconds: float) -> None:
        start, start_s = self.at, self.time_s
        self.at, self.time_s = goal, start_s + seconds
        while (frame_s := (self._frames + 1) * FRAME_S) <= self.time_s:
            self._frames += 1
            true = start + (goal - start) * (frame_s - start_s) / seconds
            raw = to_pixels(to_degrees(true) + self._offset(true) + self._noise(NOISE_DEG))
            x_px, y_px = self._filter.update(raw.real, raw.imag, round(frame_s * 1e9))
            for event in self.keyboard.update(
                Sample(frame_s, self._frames, "tracking", 1.0, False, x_px, y_px)
            ):
                if isinstance(event, Stroke):
                    typed = event.key if len(event.key) == 1 and not event.modifiers else "\n"
                    self.field = self.field[:-1] if event.key == BACKSPACE else self.field + typed

    def _noise(self, degrees: float) -> complex:
        return complex(self._chance.gauss(0, degrees), self._chance.gauss(0, degrees))


class Typist:
    def __init__(self, keyboard: Keyboard, error_deg: float, seed: int) -> None:
        self._chance = random.Random(seed)
        self._keyboard = keyboard
        keyboard.open(SCREEN, Vocabulary())
        self._leans: dict[str, complex] = {}
        self.eyes = Eyes(keyboard, error_deg, self._chance)

    def copy(self, phrase: str) -> tuple[str, float]:
        """What ends up in the field, and the seconds that took. Nothing is kept of earlier phrases' words."""
        eyes, keyboard = self.eyes, self._keyboard
        keyboard.lose_caret()
        keyboard.composer.vocabulary = Vocabulary()
        eyes.reach(MIDDLE.real + 100j, 1.0)  # reading the phrase, which is not timed
        eyes.field, start_s, failures = "", eyes.time_s, dict[int, int]()
        while eyes.field.rstrip(" ") != phrase and eyes.time_s - start_s < GIVE_UP_S:
            done = len(eyes.field)
            if not keyboard.is_open:
                eyes.reach(MIDDLE.real + 100j, REOPEN_S)
                keyboard.open(SCREEN, Vocabulary())
            elif not (phrase + " ").startswith(eyes.field):
                self._correct()
            elif self._can_glance(phrase, done) and failures.get(done, 0) < 2:
                failures[done] = failures.get(done, 0) + (not self._glance_word(phrase[done:].split()[0]))
            else:
                self._spell(phrase[done])
        return eyes.field.rstrip(" "), eyes.time_s - start_s

    def _see(self) -> View:
        return self._keyboard.view()

    def _key(self, label: str) -> Key | None:
        return next((cap.key for cap in self._see().caps if cap.label == label and cap.live), None)

    def _shows(self, label: str) -> bool:
        return any(cap.label == label for cap in self._see().caps)

    def _can_glance(self, phrase: str, done: int) -> bool:
        word = phrase[done:].split(" ")[0]
        ordinary = word.replace("'", "").isalpha() and word[1:] == word[1:].lower()
        return (
            ordinary
            and phrase[done - 1 : done] in ("", " ")
            and (self._shows("Accept") or self._shows("Words"))
        )

    def _correct(self) -> None:
        """By the word where it glanced one, and by the letter where it spelled."""
        if (self._shows("Accept") and self._key("Undo")) or self._key(START_OVER):
            self._press(START_OVER if self._key(START_OVER) else "Undo")
        else:
            self._press("Erase" if self._shows("Erase") else "Spell" if self._shows("Spell") else "Words")

    def _spell(self, character: str) -> None:
        label = "Space" if character == " " else character
        if self._shows("Accept"):
            self._press("Spell")
        elif self._key(label):
            self._press(label)
        elif self._shows(label.swapcase()):
            self._press("Shift")
        else:
            page = "Spell" if character.isalpha() else "123"
            self._press(page if self._shows(page) else "Words" if self._shows("Words") else "Spell")

    def _glance_word(self, word: str) -> bool:
        """False if it went through the letters and the word did not come."""
        if not self._shows("Accept"):
            self._press("Words")
            return True
        if self._key(START_OVER):
            self._press(START_OVER)
            return True
        capital = word[0].isupper() and word.split("'")[0] != "I"
        if capital != self._shows("Q"):
            self._press("Shift")
            return True
        path = paths_of([word])[0]
        for count, letter in enumerate(path, 1):
            self._glance(self._key(letter.upper() if capital else letter))
            worth_reading = count > 1 or len(path) <= 4
            if worth_reading and self._read_beside_gaze() == word:
                return self._accept(word)
        return self._search_suggestions(word)

    def _read_beside_gaze(self) -> str:
        view = self._see()
        if not (view.word and view.lit and abs(centre_of(view.lit) - self.eyes.at) < LEGIBLE_PX):
            return ""
        self.eyes.stay(READ_S)
        return view.word

    def _accept(self, word: str) -> bool:
        field = self.eyes.field
        for _ in range(3):
            self._press("Accept")
            if self.eyes.field != field or not self._shows("Accept"):
                return True
            self.eyes.stay(READ_S)
            if self._see().word != word:
                break
        return self._search_suggestions(word)

    def _search_suggestions(self, word: str) -> bool:
        """Reads the word in the line of text, unless it just has, and then the row from the left."""
        view, seconds = self._see(), REACH_S
        if view.word and not (view.lit and abs(centre_of(view.lit) - self.eyes.at) < LEGIBLE_PX):
            self.eyes.reach(centre_of(view.text_line), REACH_S)
            self.eyes.stay(READ_S)
            if self._see().word == word:
                self._press("Accept")
                return True
        for key in [cap.key for cap in view.caps if cap.key.command in SUGGESTIONS and cap.live]:
            self.eyes.reach(centre_of(key), seconds)
            self.eyes.stay(READ_S - (seconds < REACH_S) * seconds)
            seconds = FRAME_S
            if self._key(word) is key:
                field, taken = self.eyes.field, self._slip(key)
                if taken is not key:
                    self.eyes.reach(centre_of(taken), FRAME_S)
                self._dwell(taken)
                return self.eyes.field != field
        return False

    def _slip(self, key: Key) -> Key:
        if self._chance.random() >= SLIP:
            return key
        others = [cap.key for cap in self._see().caps if cap.key is not key and cap.label]
        return self._chance.choice([other for other in others if _gap(key, other) < PITCH_PX / 4] or [key])

    def _aim(self, key: Key) -> Key:
        key = self._slip(key)
        lean = 0j if self._shows("Accept") and len(key.command) == 1 else self._leans.get(key.command, 0j)
        self._leans[key.command] = LEAN_KEPT * lean
        self.eyes.reach(centre_of(key) + lean, REACH_S)
        return key

    def _press(self, label: str) -> None:
        key = self._key(label)
        if key is None:
            self.eyes.stay(REACT_S)
            return
        if self._see().lit is key:  # the same key again needs a look away
            self.eyes.reach(centre_of(self._see().text_line), REACH_S)
        self._dwell(self._aim(key))

    def _dwell(self, key: Key) -> None:
        """Until a key flashes. It gives up on one that shows no progress."""
        eyes, start_s, wrong_s, flashed = self.eyes, self.eyes.time_s, 0.0, True
        while eyes.time_s - start_s < PATIENCE_S + wrong_s and self._keyboard.is_open:
            view = self._see()
            if view.flashing and not flashed:
                return
            flashed = view.flashing is not None
            if view.lit is key and not view.progress and eyes.time_s - start_s > 2 * REACT_S:
                return
            wrong_s = 0.0 if view.lit is key else wrong_s + FRAME_S
            if wrong_s >= REACT_S:
                if not any(cap.key is key and cap.live for cap in view.caps):
                    return
                wrong_s = 0.0
                self._make_up_for(key, view)
            eyes.stay(FRAME_S)

    def _glance(self, key: Key | None) -> None:
        if key is None:
            return
        eyes, before = self.eyes, self._see().lit
        key = self._aim(key)
        eyes.stay(SHORTEST_LOOK_S)
        for _ in range(3):
            end_s = eyes.time_s + REACT_S - SHORTEST_LOOK_S
            while eyes.time_s < end_s:
                lit = self._see().lit
                if lit and lit is not before and len(lit.command) == 1:
                    return
                eyes.stay(FRAME_S)
            view = self._see()
            if len(key.command) > 1 or (view.lit and len(view.lit.command) == 1):
                return
            self._make_up_for(key, view)
            eyes.stay(SHORTEST_LOOK_S)

    def _make_up_for(self, key: Key, view: View) -> None:
        away = (
            centre_of(key) - centre_of(view.lit) if view.lit else centre_of(view.frame) + 60j - centre_of(key)
        )
        self.eyes.reach(self.eyes.at + away / abs(away) * SHIFT_PX, FRAME_S)
        lean = self.eyes.at - centre_of(key)
        self._leans[key.command] = lean * min(1, 2 * SHIFT_PX / abs(lean))


def _gap(key: Key, other: Key) -> float:
    """Between two boxes."""
    across = max(key.left - other.right, other.left - key.right, 0)
    return math.hypot(across, max(key.top - other.bottom, other.top - key.bottom, 0))
