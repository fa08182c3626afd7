"""Draws the keyboard."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from gazelet.keyboard.view import Cap, View
from gazelet.screen import Screen
from gazelet.ui.canvas import ACCENT, CARD, DUSK, FAINT, GLOW, GOOD, INK, MUTED, NIGHT, Canvas, around

LETTER_CAP, IDLE_CAP, CALL_CAP = "#3a4759", "#1f2732", "#7d2a24"
GAP, RADIUS = 4, 12
TEXT_SIZE = 32


def paint_keyboard(view: View, screen: Screen, canvas: Canvas) -> None:
    canvas.painter.fillRect(canvas.page.whole, NIGHT)
    for cap in view.caps:
        _paint_cap(canvas, view, cap, canvas.page.box_of(cap.key, screen).adjusted(GAP, GAP, -GAP, -GAP))
    _paint_text(canvas, view, canvas.page.box_of(view.text_line, screen).adjusted(24, 0, -24, 0))
    if view.word and view.lit and len(view.lit.command) == 1:
        _paint_word(canvas, view.word, canvas.page.box_of(view.lit, screen).center())


def _paint_cap(canvas: Canvas, view: View, cap: Cap, box: QRectF) -> None:
    command, lit = cap.key.command, cap.key is view.lit
    fill = {"accept": GOOD, "call": CALL_CAP}.get(command, LETTER_CAP if len(command) == 1 else DUSK)
    fill, ink = (ACCENT if lit else fill, CARD) if cap.live else (DUSK if lit else IDLE_CAP, MUTED)
    fill, ink = (CARD, INK) if cap.key is view.flashing else (fill, ink)
    canvas.box(box, fill, GLOW if cap.in_force else "", 5, RADIUS)
    if len(command) > 1 and command[-1].isdigit():  # a suggestion or a phrase
        size, bold = 30, False
    else:
        size, bold = (50, False) if len(command) == 1 or len(cap.label) == 1 else (24, True)
    canvas.text(box.adjusted(6, 4, -6, -4), cap.label, size, ink, bold=bold)
    if lit and view.progress:
        canvas.bar(QRectF(box.x() + 14, box.bottom() - 16, box.width() - 28, 8), view.progress, CARD, "")


def _paint_text(canvas: Canvas, view: View, box: QRectF) -> None:
    if view.hint:
        canvas.text(box, view.hint, 24, FAINT)
        return
    painter = _with_font(canvas, TEXT_SIZE, QFont.Weight.Normal)
    metrics, flags = painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
    room = round(box.width()) - metrics.horizontalAdvance(view.word) - 8
    text = metrics.elidedText(view.text, Qt.TextElideMode.ElideLeft, room)
    caret = box.x() + metrics.horizontalAdvance(text)
    for words, left, colour in ((text, box.x(), CARD), (view.word, caret + 6, GLOW)):
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(left, box.y(), box.width(), box.height()), flags, words)
    painter.fillRect(around(QPointF(caret + 2, box.center().y()), 2, TEXT_SIZE + 4), GLOW)


def _paint_word(canvas: Canvas, word: str, centre: QPointF) -> None:
    """On the letter itself, so that reading it takes no movement of the eyes."""
    width = _with_font(canvas, 28, QFont.Weight.DemiBold).fontMetrics().horizontalAdvance(word)
    box = around(centre, max(width + 24, 80), 56)
    canvas.box(box, CARD, ACCENT, 3, RADIUS)
    canvas.text(box, word, 28, INK, bold=True)


def _with_font(canvas: Canvas, size: int, weight: QFont.Weight) -> QPainter:
    font = canvas.painter.font()
    font.setPixelSize(size)
    font.setWeight(weight)
    canvas.painter.setFont(font)
    return canvas.painter
