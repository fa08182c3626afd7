"""Scripted gaze on the keyboard, and the field that it types into."""

import random
from functools import cache

from gazelet.keyboard.controller import Keyboard
from gazelet.keyboard.editor import Stroke
from gazelet.keyboard.language import load_language
from gazelet.keyboard.layout import SUGGESTIONS, centre_of
from gazelet.keyboard.lexicon import Lexicon, paths_of
from gazelet.keyboard.vocabulary import Vocabulary
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet_firmware.pointer.options import PointerOptions

SCREEN = Screen(1920, 1080)
ABOVE = 960 + 100j


@cache
def words_of(code):
    language = load_language(code)
    return language, Lexicon(language.frequencies)


def open_keyboard(code="en", screen=SCREEN):
    keyboard = Keyboard(screen, PointerOptions(), *words_of(code))
    keyboard.open(screen, Vocabulary())
    return keyboard


def typed_by(strokes):
    """Keys that are no characters show as <ctrl+a>."""
    text = ""
    for stroke in strokes:
        if stroke == Stroke("backspace"):
            text = text[:-1]
        elif len(stroke.key) == 1 and not stroke.modifiers:
            text += stroke.key
        else:
            text += f"<{'+'.join([*sorted(stroke.modifiers), stroke.key])}>"
    return text


class Glancer:
    """`track(gaze, time_s)` is the tracker, and `feed(sample, switch_down)` what takes its samples."""

    def __init__(self, keyboard=None, frame_rate=30, feed=None):
        self.keyboard = keyboard or open_keyboard()
        self.feed = feed or self.keyboard.update
        self.track = lambda gaze, time_s: gaze
        self.frame_rate = frame_rate
        self.time_s = 0.0
        self.events = []
        self.random = random.Random(1)
        self.look(ABOVE, 0.3)

    @property
    def text(self):
        return typed_by(self.of_kind(Stroke))

    @property
    def labels(self):
        return {cap.key.command: cap.label for cap in self.keyboard.view().caps}

    def of_kind(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def look(self, point, seconds, state="tracking", switch=False, drifted=False):
        for _ in range(round(seconds * self.frame_rate)):
            self.time_s += 1 / self.frame_rate
            sample = Sample(self.time_s, 0, state, drifted=drifted)
            if sample.valid:
                noise = complex(self.random.gauss(0, 8), self.random.gauss(0, 8))
                gaze = self.track(point + noise, self.time_s)
                sample.x_px, sample.y_px = gaze.real, gaze.imag
            self.events += self.feed(sample, switch) or []

    def place(self, name):
        """Of the key with this command, or else this label."""
        caps = self.keyboard.view().caps
        found = [cap for cap in caps if cap.key.command == name] or [cap for cap in caps if cap.label == name]
        return centre_of(found[0].key)

    def glance(self, letters):
        for letter in paths_of([letters])[0]:
            self.look(self.place(letter), 0.3)

    def press(self, *names):
        for name in names:
            place = self.place(name)
            self.look(ABOVE, 0.3)
            self.look(place, 1.3)

    def write(self, sentence):
        for word in sentence.split():
            self.glance(word)
            offered = {self.labels[name]: name for name in SUGGESTIONS} | {
                self.keyboard.view().word: "accept"
            }
            self.press(offered[word])
