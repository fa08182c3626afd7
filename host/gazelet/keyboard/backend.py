"""The interface to whatever presses keys in the program that has the focus."""

import sys
from collections.abc import Sequence

from gazelet.keyboard.editor import Stroke


class KeyBackend:
    """The base class presses nothing. It is for a simulated person, whose keys must not reach a desktop."""

    def send(self, strokes: Sequence[Stroke]) -> None:
        """Every key is up again when it returns."""

    def close(self) -> None:
        pass


def system_keys() -> KeyBackend:
    if sys.platform == "linux":
        from gazelet.keyboard.xtest_backend import XTestBackend

        return XTestBackend()
    from gazelet.keyboard.pynput_backend import PynputKeys

    return PynputKeys()
