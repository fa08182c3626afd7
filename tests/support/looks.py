"""Scripted gaze for whatever takes readings and gives mouse states."""

import random

from gazelet_firmware.formats.reading import BLINK, NO_HEAD, TRACKING, Reading


class Viewer:
    def __init__(self, pointer, frame_rate=60):
        self.pointer = pointer
        self.frame_rate = frame_rate
        self.now_ns = 0
        self.drifted = False
        self.random = random.Random(1)

    def show(self, state, seconds, x=0.0, y=0.0, noise_px=0.0, switch=False):
        states = []
        for _ in range(round(seconds * self.frame_rate)):
            self.now_ns += 1_000_000_000 // self.frame_rate
            reading = Reading(self.now_ns)
            reading.state, reading.drifted = state, self.drifted
            if state == TRACKING:
                reading.x, reading.y = self.random.gauss(x, noise_px), self.random.gauss(y, noise_px)
            states += self.pointer.update(reading, switch)
        return states

    def look(self, x, y, seconds, **more):
        return self.show(TRACKING, seconds, x, y, **more)

    def blink(self, seconds):
        return self.show(BLINK, seconds)

    def leave(self, seconds, **more):
        return self.show(NO_HEAD, seconds, **more)

    def choose(self, command, seconds=1.4):
        key = next(key for key in self.pointer.keys if key.command == command)
        return self.look((key.left + key.right) / 2, (key.top + key.bottom) / 2, seconds, noise_px=40)


def presses(states):
    """Each (button, x, y) at which a button went down."""
    before = [0] + [state.buttons for state in states]
    return [(s.buttons, s.x, s.y) for held, s in zip(before, states, strict=False) if s.buttons & ~held]
