"""The state of a mouse, and the states that make up each kind of click."""

LEFT_BUTTON = 1
RIGHT_BUTTON = 2

CLICKS = ("left", "right", "double", "drag", "scroll")


class Mouse:
    """A whole state, in pixels on the screen. `wheel` is in notches since the last state, up positive."""

    def __init__(self, x: int, y: int, buttons: int = 0, wheel: int = 0) -> None:
        self.x = x
        self.y = y
        self.buttons = buttons
        self.wheel = wheel

    def __repr__(self) -> str:
        return f"Mouse({self.x}, {self.y}, {self.buttons}, {self.wheel})"


def click_states(click: str, x: int, y: int) -> "list[Mouse]":
    """The move comes first and alone: some programs ignore a press that arrives with one."""
    buttons = {
        "left": (0, LEFT_BUTTON, 0),
        "right": (0, RIGHT_BUTTON, 0),
        "double": (0, LEFT_BUTTON, 0, LEFT_BUTTON, 0),
        "drag": (0, LEFT_BUTTON),
        "scroll": (0,),
    }[click]
    return [Mouse(x, y, held) for held in buttons]
