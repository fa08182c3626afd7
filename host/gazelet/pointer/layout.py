"""Where the tab, the palette's keys and the zoom's lens lie, in the calibrated screen's pixels."""

from dataclasses import dataclass

from gazelet.screen import Screen
from gazelet_firmware.pointer.keys import CALL, PAUSE, Key

MENU, ZOOM, MOVE, CLOSE, KEYBOARD = "menu", "zoom", "move", "close", "keyboard"
RECENTER, CALIBRATE, LEAVE, QUIT = "recenter", "calibrate", "leave", "quit"
READ, SETTINGS, SOUNDS, SET_UP = "read", "settings", "sounds", "set up"
SOONER, LATER, SLOWER, FASTER = "sooner", "later", "slower", "faster"
MORE_DOTS, QUICK_CALIBRATION = "more dots", "quick calibration"  # steps of the way back, which have no key

PALETTE = (
    ("left", "right", "double", "drag", KEYBOARD),
    ("scroll", ZOOM, PAUSE, READ, CLOSE),
    (RECENTER, CALIBRATE, LEAVE, SETTINGS, CALL),
)
# The last row is empty, since the gaze still rests where SETTINGS was.
ADJUSTING = ((SOONER, LATER, SLOWER, FASTER), (SOUNDS, MOVE, SET_UP, CLOSE), ("", "", "", ""))
# Neither key lies where LEAVE did, under a gaze that is still resting there.
LEAVING = (("", "", "", ""), ("", CLOSE, QUIT, ""), ("", "", "", ""))
# Calibrating takes over the screen for long, so it too asks again.
START = "start"
STARTING = (("", "", "", ""), ("", CLOSE, START, ""), ("", "", "", ""))
PALETTE_MARGIN = 0.15

TAB_WIDTH, TAB_HEIGHT = 0.05, 0.14  # of the screen's width and height
CALL_TAB_DOWN = 0.75  # where the middle of the second tab is
TAB_REACH = 0.02  # of the width: how far the tab's key extends over the screen around it
TAB_BEYOND = 0.1  # and past the screen's edge, where nothing else is

MAGNIFICATION = 4.0
LENS_WIDTH, LENS_HEIGHT = 0.7, 0.88


def grid_keys(rows: tuple[tuple[str, ...], ...], screen: Screen) -> list[Key]:
    inner = 1 - 2 * PALETTE_MARGIN
    width, height = inner * screen.width_px / len(rows[0]), inner * screen.height_px / len(rows)
    left, top = PALETTE_MARGIN * screen.width_px, PALETTE_MARGIN * screen.height_px
    return [
        Key(command, left + x * width, top + y * height, left + (x + 1) * width, top + (y + 1) * height)
        for y, row in enumerate(rows)
        for x, command in enumerate(row)
        if command
    ]


def tab_key(command: str, screen: Screen, on_right: bool, *, as_drawn: bool = False) -> Key:
    reach, beyond = (0.0, 0.0) if as_drawn else (TAB_REACH * screen.width_px, TAB_BEYOND * screen.width_px)
    depth, half = TAB_WIDTH * screen.width_px + reach, TAB_HEIGHT * screen.height_px / 2 + reach
    left, right = (screen.width_px - depth, screen.width_px + beyond) if on_right else (-beyond, depth)
    middle = (CALL_TAB_DOWN if command == CALL else 0.5) * screen.height_px
    return Key(command, left, middle - half, right, middle + half)


@dataclass(frozen=True)
class Lens:
    """Shows the surroundings of a point in the screen's middle, where tracking is best."""

    x_px: float
    y_px: float
    screen: Screen

    @property
    def glass(self) -> Key:
        return self._box(self.screen.width_px / 2, self.screen.height_px / 2, 1.0)

    @property
    def subject(self) -> Key:
        """What it shows, which may reach past the screen's edge."""
        return self._box(self.x_px, self.y_px, MAGNIFICATION)

    def unmagnified(self, x_px: float, y_px: float) -> tuple[float, float]:
        return (
            self.x_px + (x_px - self.screen.width_px / 2) / MAGNIFICATION,
            self.y_px + (y_px - self.screen.height_px / 2) / MAGNIFICATION,
        )

    def magnified(self, x_px: float, y_px: float) -> tuple[float, float]:
        return (
            self.screen.width_px / 2 + (x_px - self.x_px) * MAGNIFICATION,
            self.screen.height_px / 2 + (y_px - self.y_px) * MAGNIFICATION,
        )

    def _box(self, x_px: float, y_px: float, shrink: float) -> Key:
        across = LENS_WIDTH * self.screen.width_px / shrink / 2
        down = LENS_HEIGHT * self.screen.height_px / shrink / 2
        return Key(ZOOM, x_px - across, y_px - down, x_px + across, y_px + down)
