"""Joins the keyboard to the system's keys, the voice, the person's vocabulary and the tracker."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.keyboard.backend import KeyBackend, system_keys
from gazelet.keyboard.call_gesture import SlowBlinks
from gazelet.keyboard.controller import Keyboard
from gazelet.keyboard.editor import Stroke
from gazelet.keyboard.events import Call, Event, Say
from gazelet.keyboard.language import Language
from gazelet.keyboard.lexicon import Lexicon
from gazelet.keyboard.sound import Sound
from gazelet.keyboard.vocabulary import Vocabulary
from gazelet.keyboard.vocabulary_file import changing, load_vocabulary, path_for
from gazelet.records.looks import Look
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet_firmware.pointer.options import PointerOptions
from gazelet_firmware.tracking.correction import Correction

UNSAVED_WORDS = 20  # at most this many are lost if the program is killed
WAYLAND = "Under Wayland, some programs may not get these keys"


class TypingSession:
    """Nothing that fails here may stop the pointer: it becomes a problem to show."""

    def __init__(
        self,
        client: Client,
        options: PointerOptions,
        language: Language,
        profile: Path,
        confirm: Callable[[list[Look]], None],
    ) -> None:
        """`confirm` passes looks to the tracker."""
        self.keyboard = Keyboard(client.require_gaze(), options, language, Lexicon(language.frequencies))
        self._client = client
        self._teach = confirm
        self._slow_blinks = SlowBlinks()
        self._language = language.code
        self._path = None if client.info.simulated_screen else path_for(profile)
        self._backend: KeyBackend | None = KeyBackend() if client.info.simulated_screen else None
        self._voice, self._alarm = (Sound(muted=bool(client.info.simulated_screen)) for _ in range(2))
        self._problem = ""
        self._failed_at = 0  # how many words were unsaved when saving last failed

    @property
    def calling(self) -> bool:
        return self._alarm.playing

    def open(self, screen: Screen) -> None:
        vocabulary = Vocabulary()
        self._problem = WAYLAND if os.environ.get("WAYLAND_DISPLAY") else ""
        with self._reporting():
            vocabulary = load_vocabulary(self._path) if self._path else vocabulary
        self.keyboard.open(screen, vocabulary)

    def update(self, sample: Sample, switch_down: bool, *, giving_way: bool = False) -> None:
        """`giving_way` is to a hand on a real mouse, which may move the caret."""
        if self._slow_blinks.completed(sample) and not self.calling:
            self.call()
        keyboard = self.keyboard
        if keyboard.is_open:
            self._carry_out(keyboard.lose_caret() if giving_way else keyboard.update(sample, switch_down))

    def shut(self) -> None:
        if self.keyboard.is_open:
            self._carry_out(self.keyboard.close())

    def call(self) -> None:
        """Sounds the alarm, or stops it."""
        if self.calling:
            self._alarm.stop()
        else:
            self._alarm.sound_alarm()

    def take_problem(self) -> str:
        problem, self._problem = self._problem, ""
        return problem or self._alarm.take_problem() or self._voice.take_problem()

    def close(self) -> None:
        self.shut()
        self._voice.stop()
        self._alarm.stop()
        if self._backend:
            self._backend.close()

    def _carry_out(self, events: list[Event]) -> None:
        if strokes := [event for event in events if isinstance(event, Stroke)]:
            self._press(strokes)
        for event in events:
            if isinstance(event, Call):
                self.call()
            elif isinstance(event, Say) and event.text:
                self._voice.say(event.text, self._language)
            elif isinstance(event, Say):
                self._voice.stop()
                self._alarm.stop()
        if looks := [event for event in events if isinstance(event, Look)]:
            with suppress(GazeletError):  # the pointer tells of a lost device
                self._confirm(looks)
        self._save()

    def _press(self, strokes: list[Stroke]) -> None:
        try:
            self._backend = self._backend or system_keys()
            self._backend.send(strokes)
        except GazeletError as error:
            self._problem = str(error)
            self.keyboard.lose_caret()  # or Undo would erase what it did not type

    def _confirm(self, looks: list[Look]) -> None:
        client = self._client
        if not client.learns:
            return
        before = client.correction
        self._teach(looks)
        self.keyboard.follow_tracker(change_between(before, client.correction, client.require_gaze()))

    def _save(self) -> None:
        composer = self.keyboard.composer
        news, count = composer.news, composer.news.words.total()
        asked = bool(news.added or news.phrases)
        due = (asked and not self._failed_at) or count >= self._failed_at + UNSAVED_WORDS
        if self._path and (due or ((asked or count) and not self.keyboard.is_open)):
            self._failed_at = count + 1
            with self._reporting():
                with changing(self._path, wait=False) as stored:
                    stored.merge(news)
                composer.vocabulary, composer.news, self._failed_at = stored, Vocabulary(), 0

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (GazeletError, OSError):
            self._problem = "Your words cannot be read or saved. `gazelet words` says why"


def change_between(before: bytes, after: bytes, screen: Screen) -> Callable[[complex], complex]:
    """Where gaze that the tracker gave under one correction lies under the other."""
    old, new = (Correction(screen.width_px, screen.height_px) for _ in range(2))
    old.load(before)
    new.load(after)

    def moved(gaze: complex) -> complex:
        return complex(*new.corrected(*old.uncorrected(gaze.real, gaze.imag)))

    return moved
