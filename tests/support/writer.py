"""A sitter at the palette and the keyboard."""

import time

from gazelet.keyboard.controller import WEIGHTY
from gazelet.keyboard.layout import Layout, centre_of
from gazelet.keyboard.lexicon import paths_of
from gazelet.pointer.layout import PALETTE, grid_keys
from gazelet.simulator.rig import WIDE_SCREEN
from support.desktop import PATIENCE_S
from support.glances import words_of

TAB, LIT = (1880, 540), 0x1668C7


class Writer:
    """A sitter who knows where the keys lie, sees which one is lit, and reads what was typed."""

    def __init__(self, sitter, typed):
        self.sitter, self.page, self._typed = sitter, "words", typed

    def glance(self, word):
        for letter in paths_of([word])[0]:
            yield from self._find(letter)
            self.sitter.snap(f"Keyboard {word} {letter}")

    def write(self, word):
        """Noise may turn a word into its neighbour, as "tables" into "table". That gets one more try."""
        yield from self._try(word)
        if self._typed().lower().split()[-1] != word:
            yield from self.press("undo")
            yield from self._try(word)

    def _try(self, word):
        yield from self.glance(word)
        before = self._typed()
        yield from self.press("accept")
        yield from meanwhile(lambda: self._typed() != before and self._typed().endswith(" "))

    def press(self, *commands):
        for command in commands:
            yield from self._find(command)
            # Two and a half dwells, since noise may start one again.
            yield from self.sitter.rest(2.5 if command in WEIGHTY else 1.5)
            self.page = command if command in words_of("en")[0].pages else self.page

    def _find(self, command):
        keys = Layout(words_of("en")[0].pages[self.page], WIDE_SCREEN, at_top=False).keys
        key = next(key for key in keys if key.command == command)
        left, top, *_ = self.sitter.monitor
        y, x = top + round(key.top) + 20, left + round(key.left) + 20
        pixels = self.sitter.desktop.pixels
        yield from self.sitter.rest(0.8, middle(key), until=lambda: pixels[y, x] & 0xFFFFFF == LIT)


def await_window(sitter, name, place=None):
    yield from sitter.rest(10, place, until=lambda: name in sitter.desktop.floating())
    assert name in sitter.desktop.floating()
    yield from sitter.rest(0.2)
    sitter.snap(f"Showing {name}")


def choose(sitter, command, window):
    key = next(key for key in grid_keys(PALETTE, WIDE_SCREEN) if key.command == command)
    for name, place in (("tab", None), ("palette", TAB), (window, middle(key))):
        yield from await_window(sitter, name, place)


def meanwhile(happened):
    """For sound, which takes the machine's time and not the simulation's."""
    deadline_s = time.monotonic() + PATIENCE_S
    while not happened():
        assert time.monotonic() < deadline_s
        time.sleep(0.1)
        yield


def middle(key):
    return centre_of(key).real, centre_of(key).imag
