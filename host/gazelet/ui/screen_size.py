"""Asks for the size of a monitor that does not report it. After a wait it goes on without."""

import re
from functools import partial

from PySide6.QtCore import QRectF

from gazelet.records.monitor import with_diagonal
from gazelet.screen import Screen
from gazelet.ui.canvas import ACCENT, CARD, FAINT, INK, MUTED, WARNING, Canvas
from gazelet.ui.window import ERASE, NEXT, Window

WAIT_S = 8.0
MIN_INCHES, MAX_INCHES = 5, 200


def ask_size(window: Window, screen: Screen) -> Screen:
    typed, left_s = "", WAIT_S
    for tick in window.ticks():
        left_s -= tick.step_s
        window.present("Screen size", partial(_paint, typed, left_s))
        for key in window.take_pressed():
            left_s = WAIT_S
            if key == ERASE:
                typed = typed[:-1]
            elif key == NEXT and (not typed or _inches(typed)):
                left_s = 0.0
            elif re.fullmatch(r"[0-9]{1,3}([.,][0-9]?)?", typed + key):
                typed += key
        if left_s <= 0:
            break
    return with_diagonal(screen, inches) if (inches := _inches(typed)) else screen


def _inches(typed: str) -> float | None:
    number = float(typed.replace(",", ".") or 0)
    return number if MIN_INCHES <= number <= MAX_INCHES else None


def _paint(typed: str, left_s: float, canvas: Canvas) -> None:
    canvas.text(QRectF(200, 230, 1200, 90), "How large is this screen?", 52, bold=True)
    detail = (
        "It does not say. A helper can type its diagonal in inches.\n"
        "Or just wait: errors are then given in pixels only."
    )
    canvas.text(QRectF(200, 330, 1200, 100), detail, 30, MUTED)
    field = QRectF(600, 490, 400, 120)
    canvas.box(field, CARD, WARNING if typed and not _inches(typed) else ACCENT, 4)
    canvas.text(field, f"{typed} inches" if typed else "inches", 50, INK if typed else FAINT, bold=True)
    canvas.bar(QRectF(600, 680, 400, 10), left_s / WAIT_S, MUTED)
