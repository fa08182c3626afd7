"""Types its argument with Caps Lock on, and then edits it with shortcuts."""

import sys

from pynput.keyboard import Controller, Key

from gazelet.keyboard.editor import Stroke
from gazelet.keyboard.pynput_backend import PynputKeys

keys, command = PynputKeys(), frozenset({"command"})
Controller().tap(Key.caps_lock)
keys.send([*map(Stroke, sys.argv[1] + " one two")])
Controller().tap(Key.caps_lock)
keys.send([Stroke("left", frozenset({"shift"}))] * 4 + [Stroke("x", command)])
