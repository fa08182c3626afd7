"""A shape that floats over the desktop. Keys pass through it, and so do clicks unless it is `clickable`."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QRegion

from gazelet.records.monitor import Monitor
from gazelet.ui.canvas import Canvas, Paint
from gazelet.ui.drawn_window import DrawnWindow

FLAGS = (
    Qt.WindowType.ToolTip
    | Qt.WindowType.FramelessWindowHint
    | Qt.WindowType.NoDropShadowWindowHint
    | Qt.WindowType.WindowStaysOnTopHint
    | Qt.WindowType.WindowDoesNotAcceptFocus
    | Qt.WindowType.BypassWindowManagerHint
)


class OverlayWindow(DrawnWindow):
    """Both transparent and masked around its shape: some desktops cannot blend, and others ignore masks."""

    def __init__(self, monitor: Monitor, name: str, *, clickable: bool = False) -> None:
        super().__init__(monitor)
        self.setFlags(FLAGS if clickable else FLAGS | Qt.WindowType.WindowTransparentForInput)
        translucent = self.format()
        translucent.setAlphaBufferSize(8)
        self.setFormat(translucent)
        self.setTitle(f"gazelet: {name}")
        self._state_key: Hashable = None
        self._clicks: list[QPointF] = []

    def mousePressEvent(self, event: QMouseEvent) -> None:  # noqa: N802 (Qt's name)
        on_monitor = event.position() + QPointF(self.position() - QPoint(*self.monitor.box[:2]))
        self._clicks.append(self.page.to_monitor.inverted()[0].map(on_monitor))

    def take_clicks(self) -> list[QPointF]:
        """Where it has been clicked since the last call, on the page."""
        clicks, self._clicks = self._clicks, []
        return clicks

    def present(self, shape: QPainterPath, paint: Paint, state_key: Hashable) -> None:
        """`state_key` stands for all that `paint` depends on: while it stays the same, nothing is drawn."""
        placed = self.page.to_monitor.map(shape)
        box = placed.boundingRect().toRect()
        wanted = box.translated(QPoint(*self.monitor.box[:2]))
        if wanted.size() != self.size() or not self.isVisible():
            self.setGeometry(wanted)
            self.setMask(QRegion(placed.translated(-box.topLeft()).toFillPolygon().toPolygon()))
            self.show()
            self.stale = True
        elif wanted != self.geometry():
            self.setPosition(wanted.topLeft())
        if self.stale or state_key != self._state_key:
            self._state_key = state_key
            self.raise_()  # menus float too
            self.draw(partial(_paint_within, shape, paint), box.topLeft())


def _paint_within(shape: QPainterPath, paint: Paint, canvas: Canvas) -> None:
    paint(canvas)
    outside = QPainterPath(shape)
    outside.addRect(shape.boundingRect().adjusted(-4, -4, 4, 4))
    canvas.painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
    canvas.painter.fillPath(outside, Qt.GlobalColor.black)
