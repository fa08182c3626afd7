"""Commands by eye: places to rest on."""

PAUSE, CALL = "pause", "call"  # the two that answer while paused. Only a host offers the second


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
