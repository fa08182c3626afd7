"""The app's ordinary window, in which a carer reads a message or answers a question."""

import math
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from gazelet.calibration.display import CancelledError
from gazelet.records.monitor import Monitor
from gazelet.ui.canvas import BACKGROUND, MUTED, PAGE_HEIGHT, PAGE_WIDTH, Canvas, Page, Paint, around
from gazelet.ui.choices import numbers_to, paint_key
from gazelet.ui.desktop import application
from gazelet.ui.drawn_window import DrawnWindow
from gazelet.ui.window import compile_note, paint_waiting
from gazelet_firmware.kernels.compile_progress import progress

SHARE = 0.8  # of the monitor's width or height
TURN_S = 0.05
KEY_STEP, KEY_TOP, KEY_HEIGHT = 480, 770, 160
PICTURE = QRectF(380, 200, 840, 530)


@dataclass(frozen=True)
class Question:
    title: str
    detail: str
    keys: Mapping[str, str] = field(default_factory=dict)  # each label, with a note. Enter takes the first
    picture: Paint | None = None  # within PICTURE. It is drawn at every turn


class Dialog(DrawnWindow):
    """It appears when it has something to show. Closing it or Esc raises CancelledError."""

    def __init__(self, monitor: Monitor) -> None:
        super().__init__(monitor)
        self._pressed: list[QPointF | str] = []
        self._closed = False
        self._pointed_at = QPointF()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._closed = True
            event.ignore()
            return True
        if isinstance(event, QMouseEvent):
            self._pointed_at = self.page.to_monitor.inverted()[0].map(event.position())
            if event.type() == QEvent.Type.MouseButtonPress:
                self._pressed.append(self._pointed_at)
            elif (
                event.type() == QEvent.Type.MouseButtonDblClick
            ):  # its second press would answer the next question
                del self._pressed[-1:]
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            self._closed |= event.key() == Qt.Key.Key_Escape
            if not event.isAutoRepeat():
                enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
                self._pressed.append("1" if enter else event.text())
        return super().event(event)

    def move_to(self, monitor: Monitor) -> None:
        if monitor != self.monitor:
            self.hide()
            self.monitor = monitor

    def ask(self, question: Question, timeout_s: float = math.inf) -> str:
        """The label that was clicked, or chosen by its number. Empty after the timeout."""
        labels, end_s = list(question.keys), time.perf_counter() + timeout_s
        left = (PAGE_WIDTH - (len(labels) - 1) * KEY_STEP) / 2
        boxes = {
            label: around(QPointF(left + place * KEY_STEP, KEY_TOP + KEY_HEIGHT / 2), 448, KEY_HEIGHT)
            for place, label in enumerate(labels)
        }
        drawn = None
        while time.perf_counter() < end_s:
            self._turn(question.title)
            while self._pressed:
                pressed = self._pressed.pop(0)
                for number, (label, box) in enumerate(boxes.items(), 1):
                    if box.contains(pressed) if isinstance(pressed, QPointF) else pressed == str(number):
                        self._pressed.clear()
                        return label
            lit = next((label for label, box in boxes.items() if box.contains(self._pointed_at)), "")
            if self.stale or question.picture or lit != drawn:
                drawn = lit
                self._draw(partial(_paint, question, boxes, lit))
            time.sleep(TURN_S)
        return ""

    def while_compiling(self, work: Callable[[], object]) -> None:
        """Does the work in a thread, and shows its progress only if it has to compile."""
        before = progress.started_count
        with ThreadPoolExecutor(1) as pool, ExitStack() as cancelling:
            future = pool.submit(work)
            cancelling.callback(self.hide)  # the compiler cannot be stopped, and the window would seem frozen
            while not wait([future], TURN_S).done:
                if progress.started_count > before:
                    self._turn("Getting ready")
                    self._draw(partial(paint_waiting, "Getting ready", compile_note()))
            cancelling.pop_all()
            future.result()

    def _turn(self, title: str) -> None:
        if not self.isVisible():
            self._appear()
        application().processEvents()
        if self._closed:
            self._closed = False
            raise CancelledError("Cancelled.")
        if (title := f"gazelet: {title}") != self.title():
            self.setTitle(title)
            self._pressed.clear()
            self.stale = True

    def _appear(self) -> None:
        screen = QRect(*self.monitor.box)
        scale = SHARE * min(screen.width() / PAGE_WIDTH, screen.height() / PAGE_HEIGHT)
        box = around(QPointF(screen.center()), PAGE_WIDTH * scale, PAGE_HEIGHT * scale).toRect()
        self.setGeometry(box)
        self.show()
        self.requestActivate()

    def _draw(self, paint: Paint) -> None:
        self.page = Page(replace(self.monitor, box=(0, 0, self.width(), self.height())))

        def paint_all(canvas: Canvas) -> None:
            canvas.painter.fillRect(self.page.whole.adjusted(-2, -2, 2, 2), BACKGROUND)
            paint(canvas)

        self.draw(paint_all, QPoint())


def _paint(question: Question, boxes: dict[str, QRectF], lit: str, canvas: Canvas) -> None:
    if question.picture:
        canvas.heading(question.title, question.detail)
        question.picture(canvas)
    else:
        canvas.text(QRectF(100, 170, 1400, 110), question.title, 64, bold=True)
        canvas.text(QRectF(160, 300, 1280, 380), question.detail, 38, MUTED)
    for label, box in boxes.items():
        paint_key(canvas, box, label, question.keys[label], label == lit)
    if len(boxes) > 1:
        canvas.footnote(f"Click one, or press {numbers_to(len(boxes))}.")
