"""The full-screen window. Screens are plain loops that draw in it, so none outlives an exception."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent
from wakepy import keep

from gazelet.calibration.display import CancelledError, Result
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.link.transport import DeviceLostError
from gazelet.records.monitor import Monitor
from gazelet.records.sample import Sample
from gazelet.ui.canvas import ACCENT, BACKGROUND, FAINT, MUTED, Canvas, Paint, around
from gazelet.ui.desktop import application
from gazelet.ui.drawn_window import DrawnWindow
from gazelet_firmware.kernels.compile_progress import progress

NEXT, PAUSE, ERASE = "next", "pause", "erase"
KEYS = {
    Qt.Key.Key_Return: NEXT,
    Qt.Key.Key_Enter: NEXT,
    Qt.Key.Key_Right: NEXT,
    Qt.Key.Key_Space: PAUSE,
    Qt.Key.Key_Backspace: ERASE,
}
REDRAW_S = 1 / 30
LONGEST_STEP_S = 0.5  # a computer that slept has not been waiting
APPEARING_S = 20.0
WHEEL = QPointF(800, 310)
ABSENCE_TIMEOUT_S = 120.0  # for a person or a device to come back


@dataclass(frozen=True)
class Tick:
    elapsed_s: float
    step_s: float
    samples: list[Sample]  # since the last tick


class Window(DrawnWindow):
    def __init__(self, client: Client, monitor: Monitor) -> None:
        super().__init__(monitor)
        self.client = client
        self._pressed: list[str] = []
        self._cancelled = False
        self._changed: QRectF | None = None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._cancelled = True
            event.ignore()
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed.append(NEXT)
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            self._cancelled |= event.key() == Qt.Key.Key_Escape
            if not event.isAutoRepeat():
                self._pressed.append(KEYS.get(Qt.Key(event.key()), event.text()))
        return super().event(event)

    def take_pressed(self) -> list[str]:
        """What a helper has pressed on this screen: NEXT, PAUSE, ERASE or a character."""
        pressed, self._pressed = self._pressed, []
        return pressed

    def present(self, name: str, paint: Paint, changed: QRectF | None = None) -> None:
        """Returns once the display has it. `changed` holds all of this screen that moves."""
        application().processEvents()
        if self._cancelled:
            raise CancelledError("Cancelled.")
        if (title := f"gazelet: {name}") != self.title():
            self.setTitle(title)
            self._changed = None
            self._pressed.clear()

        def paint_all(canvas: Canvas) -> None:
            canvas.painter.fillRect(self.page.whole.adjusted(-2, -2, 2, 2), BACKGROUND)
            paint(canvas)

        both = None if changed is None or self._changed is None else changed | self._changed
        self._changed = changed
        # A notch or a panel may keep the window off the monitor's corner.
        self.draw(paint_all, self.position() - QPoint(*self.monitor.box[:2]), both)
        application().sync()

    def ticks(self) -> Iterator[Tick]:
        """One for each redraw, on the samples' clock. It survives a pulled cable, and ends with a file."""
        elapsed_s, last_s = 0.0, None
        while True:
            try:
                samples = take_waiting(self.client)
                if not samples and not self.client.info.live:
                    return
            except DeviceLostError as error:
                self.await_device(error)
                continue
            now_s = time.perf_counter() if self.client.info.live else samples[-1].time_s
            step_s = 0.0 if last_s is None else min(max(now_s - last_s, 0.0), LONGEST_STEP_S)
            elapsed_s, last_s = elapsed_s + step_s, now_s
            yield Tick(elapsed_s, step_s, samples)

    def busy(self, caption: str, work: Callable[[], Result]) -> Result:
        """The work runs in a thread, so that the desktop does not take the window for frozen."""
        before = progress.started_count
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            while not wait([future], REDRAW_S).done:
                with suppress(CancelledError):  # the next screen raises it
                    self._spin(caption, compile_note() if progress.started_count > before else "")
            return future.result()

    def await_device(self, loss: DeviceLostError) -> None:
        """The client reconnects by itself."""
        start_s = time.perf_counter()
        while time.perf_counter() - start_s < ABSENCE_TIMEOUT_S:
            self._spin("The device is unplugged", "Plug it in again, and this goes on by itself.")
            time.sleep(REDRAW_S)
            with suppress(DeviceLostError):
                if self.client.read(0):
                    return
        raise loss

    def tell(self, title: str, detail: str, seconds: float) -> None:
        """Timed by the wall clock, since the message may be that the device has gone."""
        start_s = time.perf_counter()
        while (share := (time.perf_counter() - start_s) / seconds) < 1:

            def paint(canvas: Canvas, share: float = share) -> None:
                paint_message(canvas, title, detail)
                canvas.bar(QRectF(600, 740, 400, 10), 1 - share, MUTED)

            self.present(title, paint, QRectF(590, 730, 420, 30))
            if NEXT in self.take_pressed():
                return
            time.sleep(REDRAW_S)

    def _spin(self, title: str, detail: str) -> None:
        moving = around(WHEEL, 130, 130) | (QRectF(300, 500, 1000, 190) if detail else QRectF())
        self.present(title, partial(paint_waiting, title, detail), moving)


@contextmanager
def open_window(client: Client, monitor: Monitor) -> Iterator[Window]:
    window = Window(client, monitor)
    try:
        window.setCursor(Qt.CursorShape.BlankCursor)
        window.setGeometry(QRect(*monitor.box))
        window.showFullScreen()
        window.requestActivate()
        _await_appearance(window)
        # With no key or mouse to reset it, the screen saver would start in mid-calibration.
        with keep.presenting(on_fail="pass"):
            yield window
    finally:
        window.destroy()
        application().sync()


def take_waiting(client: Client, timeout_s: float = REDRAW_S) -> list[Sample]:
    return [capture.sample for capture in take_captures(client, timeout_s)]


def take_captures(client: Client, timeout_s: float = REDRAW_S) -> list[Capture]:
    """All that has arrived, so that a slow redraw never builds up a lag."""
    captures = []
    capture = client.read(timeout_s)
    while capture:
        captures.append(capture)
        capture = client.read(0) if client.info.live else None
    return captures


def _await_appearance(window: Window) -> None:
    box, deadline_s = QRect(*window.monitor.box), time.perf_counter() + APPEARING_S
    while True:
        application().processEvents()
        covered = window.geometry() & box
        if window.isExposed() and covered.width() * covered.height() > 0.9 * box.width() * box.height():
            return
        if time.perf_counter() > deadline_s:
            raise GazeletError(
                f"The desktop would not let a window fill {window.monitor.name}. Unlock the screen, "
                "or start gazelet on that monitor, and try again."
            )
        time.sleep(0.01)


def compile_note() -> str:
    return f"This takes a minute or so, and happens only once. Step {progress.started_count}"


def paint_waiting(title: str, detail: str, canvas: Canvas) -> None:
    paint_message(canvas, title, detail)
    canvas.circle(WHEEL, 44, edge=FAINT, width=10)
    canvas.painter.translate(WHEEL)
    canvas.painter.rotate(time.perf_counter() % 1.5 * 240)
    canvas.arc(QPointF(), 44, 0.3, ACCENT, 10)


def paint_message(canvas: Canvas, title: str, detail: str) -> None:
    canvas.text(QRectF(200, 400, 1200, 90), title, 52, bold=True)
    canvas.text(QRectF(300, 500, 1000, 190 if len(detail) > 70 else 60), detail, 30, MUTED)
