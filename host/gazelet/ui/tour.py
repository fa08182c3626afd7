"""Every window in turn, used by a simulated person. It stores nothing and clicks nothing but its own page."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QRectF

from gazelet.analysis.evaluation import Evaluation, Point
from gazelet.calibration.calibration_session import CalibrationSession
from gazelet.calibration.draft import Draft
from gazelet.calibration.learner import Learner
from gazelet.client.client import Client
from gazelet.keyboard.language import load_language
from gazelet.keyboard.session import TypingSession
from gazelet.pointer.backend import PointerBackend
from gazelet.pointer.layout import MENU, tab_key
from gazelet.pointer.palette_controller import PaletteController
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet.training.samples import SampleSet
from gazelet.ui.canvas import CARD, FAINT, GOOD, INK, Canvas
from gazelet.ui.live_view import show_live_view
from gazelet.ui.mouse.desktop_pointer import DesktopPointer
from gazelet.ui.window import Window
from gazelet.ui.window_display import open_window_display
from gazelet_firmware.pointer.keys import PAUSE, Key
from gazelet_firmware.pointer.mouse import Mouse
from gazelet_firmware.pointer.options import PointerOptions

VIEW_PLACES = ((0.2, 0.62), (0.78, 0.3), (0.55, 0.12), (0.4, 0.45))
VIEW_S = 2.0
BUTTON_SHARE = 48 / 1920  # of the screen's width
LETTERS = ("ABCDEFGHIJKLM", "NOPQRSTUVWXYZ")
WORD = "EYES"
PRACTICE_S = 45.0


class Keyboard(PointerBackend):
    def __init__(self, screen: Screen) -> None:
        super().__init__(screen)
        self.typed = ""
        side = BUTTON_SHARE * screen.width_px
        left, top = screen.width_px / 2 - 1.25 * side * 6.4, 0.62 * screen.height_px
        corners = {
            letter: (left + 1.25 * side * column, top + 1.25 * side * row)
            for row, letters in enumerate(LETTERS)
            for column, letter in enumerate(letters)
        }
        self.keys = {letter: Key(letter, x, y, x + side, y + side) for letter, (x, y) in corners.items()}

    def send(self, states: Sequence[Mouse]) -> None:
        for state in states:
            pressed = (key for key in self.keys.values() if state.buttons and key.holds(state.x, state.y))
            self.typed += "".join(key.command for key in pressed)


def show_tour(
    client: Client, monitor: Monitor, plan_name: str, head_movement: bool
) -> tuple[Evaluation, str]:
    """Returns the calibration's result, and what the person then typed of WORD."""
    with open_window_display(client, monitor) as display, TemporaryDirectory() as folder:
        draft = Draft(SampleSet(client.method, display.screen, ()), "auto", plan_name, head_movement)
        *_, attempt = CalibrationSession(display, Path(folder) / "the demo's profile").attempts(draft)
        for place in VIEW_PLACES:
            client.show_target(*place)
            show_live_view(display.window, VIEW_S)
        return attempt.outcome.evaluation, _type_word(display.window, display.screen)


def _type_word(window: Window, screen: Screen) -> str:
    client, keyboard = window.client, Keyboard(screen)
    controller = PaletteController(screen, PointerOptions(), zoom=True)
    paused_s, learner = PRACTICE_S, Learner(client, None, enabled=False)
    typing = TypingSession(client, controller.pointer.options, load_language("en"), Path(), learner.confirm)
    with closing(DesktopPointer(client, window.monitor, controller, keyboard, learner, typing)) as pointer:
        while controller.elapsed_s < min(PRACTICE_S, paused_s + 3):
            window.present("Practice", partial(_paint, keyboard))
            x_px, y_px = _next_place(keyboard, controller)
            client.show_target(x_px / screen.width_px, y_px / screen.height_px)
            pointer.turn()
            paused_s = min(paused_s, controller.elapsed_s) if controller.pointer.paused else paused_s
    return keyboard.typed


def _next_place(keyboard: Keyboard, controller: PaletteController) -> Point:
    """The person types the word, opens the palette and pauses."""
    screen = keyboard.screen
    if len(keyboard.typed) < len(WORD):
        place = _middle(keyboard.keys[WORD[len(keyboard.typed)]])
        return controller.lens.magnified(*place) if controller.lens else place
    if controller.pointer.paused:
        return screen.width_px / 2, screen.height_px * 0.4
    tab = tab_key(MENU, screen, controller.tab_on_right, as_drawn=True)
    if not controller.palette:
        return screen.width_px * 0.975, (tab.top + tab.bottom) / 2
    return _middle(next(key for key in controller.palette if key.command == PAUSE))


def _middle(key: Key) -> Point:
    return (key.left + key.right) / 2, (key.top + key.bottom) / 2


def _paint(keyboard: Keyboard, canvas: Canvas) -> None:
    canvas.heading("Typing by eye")
    canvas.footnote("A first look zooms in, and a second one clicks. The tab opens the palette.")
    canvas.box(QRectF(480, 340, 640, 160), CARD, FAINT)
    canvas.text(QRectF(480, 340, 640, 160), keyboard.typed, 90, GOOD, bold=True)
    for key in keyboard.keys.values():
        box = canvas.page.box_of(key, keyboard.screen)
        canvas.box(box, CARD, FAINT, 1.5, 7)
        canvas.text(box, key.command, 22, INK)
