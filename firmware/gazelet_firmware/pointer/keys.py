"""Commands by eye: places to rest on, and a gesture that needs next to no accuracy."""

PAUSE = "pause"


class Key:
    """A box in screen pixels, on the screen or beyond it. `command` is a click, PAUSE or the host's own."""

    def __init__(self, command: str, left: float, top: float, right: float, bottom: float) -> None:
        self.command = command
        self.left = left
        self.top = top
        self.right = right
        self.bottom = bottom

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


def keys_above(width_px: int, height_px: int) -> "list[Key]":
    """Five keys in the air over the screen, for a computer that shows no palette."""
    commands = ("right", "double", PAUSE, "drag", "scroll")
    step = width_px / len(commands)
    return [
        Key(command, place * step, -0.5 * height_px, (place + 1) * step, -0.1 * height_px)
        for place, command in enumerate(commands)
    ]


class CornerRound:
    """A look at each corner in turn, clockwise from the top left and back to it.

    It still works when the calibration has drifted too far to hit a key.
    """

    CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))
    REACH = 0.2  # of the screen, on both sides of the corner
    LOOK_S = 0.1
    BETWEEN_S = 0.6

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._done = 0
        self._look_s = self._between_s = 0.0

    def completed(self, across: float, down: float, step_s: float) -> bool:
        """Take one sample, in fractions of the screen."""
        if self._at(self._done, across, down):
            self._look_s += step_s
            if self._look_s >= self.LOOK_S:
                self._done += 1
                self._look_s = self._between_s = 0.0
        elif self._done and not self._at(self._done - 1, across, down):
            self._between_s += step_s
            if self._between_s > self.BETWEEN_S:
                self.restart()
        elif not self._done:
            self._look_s = 0.0
        if self._done < len(self.CORNERS):
            return False
        self.restart()
        return True

    def _at(self, corner: int, across: float, down: float) -> bool:
        x, y = self.CORNERS[corner]
        return abs(across - x) < self.REACH and abs(down - y) < self.REACH
