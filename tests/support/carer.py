"""A carer at `gazelet app`, and the person who then uses it."""

import copy
import time

from support.desktop import wait_for
from support.sitter import SCREENSHOTS, WANTED


class Answerer:
    def __init__(self, desktop):
        self.desktop = copy.copy(desktop)
        self.desktop._device = desktop._test  # the other connection is the device thread's

    def sees(self, title):
        wait_for(lambda: self.desktop.title().startswith(title), title)

    def answer(self, title, key):
        self.sees(title)
        if SCREENSHOTS:
            time.sleep(1)
            self.desktop.save(f"{SCREENSHOTS}/App {title}.png")
        self.desktop.press(key)


def hit_follows(clicks):
    clicks.clear()
    wait_for(lambda: any(click[0] == "hit" for click in clicks), "a click on the wanted button")


def use_the_screen(sitter):
    """The person looks at any dot, and otherwise at the wanted button."""
    while True:
        yield from sitter.follow_dots(until=lambda: sitter.title in ("", "python"))  # as Windows names it
        wanted = sitter.time_s % 10 > 0.4 and sitter.desktop.find(WANTED)  # a stare would never click again
        sitter.simulator.look_at(*wanted or (960, 540))
        yield
