"""A window that is drawn synchronously, so that the caller knows when the picture is on the screen."""

import atexit

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import (
    QBackingStore,
    QExposeEvent,
    QGuiApplication,
    QPainter,
    QPaintEvent,
    QRegion,
    QWindow,
)

from gazelet.records.monitor import Monitor
from gazelet.ui.canvas import Canvas, Page, Paint
from gazelet.ui.desktop import qt_screen


class DrawnWindow(QWindow):
    def __init__(self, monitor: Monitor) -> None:
        super().__init__(qt_screen(monitor))
        self.monitor = monitor
        self.page = Page(monitor)
        self.stale = True  # all of it must be drawn again
        self._store = QBackingStore(self)

    def exposeEvent(self, _: QExposeEvent) -> None:  # noqa: N802 (Qt's name)
        self.stale = True

    def paintEvent(self, event: QPaintEvent) -> None:  # noqa: N802
        """Part of it has been uncovered, and is still in the store."""
        if not self.stale and self._store.size() == self.size():
            self._store.flush(event.region())

    def draw(self, paint: Paint, corner: QPoint, changed: QRectF | None = None) -> None:
        """`corner` is this window's, on the monitor. `changed` spares the rest of the page."""
        if not self.isExposed():
            return
        part = QRect(QPoint(), self.size())
        if self._store.size() != self.size():
            self._store.resize(self.size())
        elif changed is not None and not self.stale:
            part &= self.page.to_monitor.mapRect(changed).toAlignedRect().translated(-corner)
        self.stale = False
        self._store.beginPaint(QRegion(part))
        try:
            with QPainter(self._store.paintDevice()) as painter:
                painter.setClipRect(part, Qt.ClipOperation.ReplaceClip)
                painter.setRenderHints(QPainter.RenderHint.Antialiasing)
                painter.translate(-corner)
                painter.setTransform(self.page.to_monitor, combine=True)
                paint(Canvas(painter, self.page))
        finally:
            self._store.endPaint()
        self._store.flush(QRegion(part))


@atexit.register
def _free_stores() -> None:
    """Python would free them after Qt's application has gone, which crashes the program as it quits."""
    for window in QGuiApplication.allWindows():
        if isinstance(window, DrawnWindow):
            window.destroy()
            del window._store
