"""Colours and drawing. Lengths are on a page of 1600 x 1000, fitted into the monitor's middle."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF, QTransform

from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.keys import Key

PAGE_WIDTH, PAGE_HEIGHT = 1600, 1000
MIDDLE = QPointF(PAGE_WIDTH / 2, PAGE_HEIGHT / 2)

# About as bright as ordinary windows, so that pupils are calibrated at the size they have in use.
BACKGROUND = "#e3e7ec"
CARD, INK, MUTED, FAINT = "#ffffff", "#1c2530", "#55616f", "#c3cad3"
ACCENT, GOOD, WARNING, BAD = "#1668c7", "#1b7f4b", "#a85f00", "#c0362c"
NIGHT, DUSK, GLOW = "#161c24", "#2b3543", "#5cc2ff"

LEFT, CENTRE = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter

Paint = Callable[["Canvas"], None]


class Page:
    def __init__(self, monitor: Monitor) -> None:
        width, height = monitor.box[2:]
        scale = min(width / PAGE_WIDTH, height / PAGE_HEIGHT)
        self.whole = around(MIDDLE, width / scale, height / scale)
        self.to_monitor = QTransform.fromScale(scale, scale).translate(-self.whole.x(), -self.whole.y())

    def at(self, x_px: float, y_px: float, screen: Screen) -> QPointF:
        across, down = x_px / screen.width_px, y_px / screen.height_px
        return self.whole.topLeft() + QPointF(across * self.whole.width(), down * self.whole.height())

    def box_of(self, key: Key, screen: Screen) -> QRectF:
        return QRectF(self.at(key.left, key.top, screen), self.at(key.right, key.bottom, screen))


class Canvas:
    def __init__(self, painter: QPainter, page: Page) -> None:
        self.painter = painter
        self.page = page

    def text(
        self,
        box: QRectF,
        words: str,
        size: int,
        colour: str = INK,
        *,
        bold: bool = False,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        """Wrapped, and made smaller where the system's font would overflow the box."""
        font = self.painter.font()
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        flags = align.value | Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextWordWrap.value
        for tried in range(size, size // 2, -2):
            font.setPixelSize(tried)
            self.painter.setFont(font)
            needed = self.painter.boundingRect(box, flags, words)
            if needed.height() <= box.height() and needed.width() <= box.width():
                break
        self.painter.setPen(QColor(colour))
        self.painter.drawText(box, flags, words)

    def heading(self, title: str, detail: str = "", colour: str = INK) -> None:
        self.text(QRectF(80, 36, 1440, 76), title, 52, colour, bold=True)
        self.text(QRectF(80, 112, 1440, 48), detail, 28, MUTED)

    def footnote(self, words: str) -> None:
        self.text(QRectF(80, 946, 1440, 40), words, 22, MUTED)

    def box(self, box: QRectF, fill: str = "", edge: str = "", width: float = 2, radius: float = 18) -> None:
        self._use(fill, edge, width)
        self.painter.drawRoundedRect(box, radius, radius)

    def circle(
        self, centre: QPointF, radius: float, fill: str = "", edge: str = "", width: float = 2
    ) -> None:
        self._use(fill, edge, width)
        self.painter.drawEllipse(centre, radius, radius)

    def arc(
        self, centre: QPointF, radius: float, share: float, colour: str, width: float, start: float = 0.0
    ) -> None:
        """Clockwise. `start` is in turns from the top."""
        self._use("", colour, width)
        sixteenths = -round(min(share, 1.0) * 360 * 16)
        self.painter.drawArc(
            around(centre, 2 * radius, 2 * radius), round((90 - 360 * start) * 16), sixteenths
        )

    def line(self, points: Iterable[QPointF], colour: str, width: float, fill: str = "") -> None:
        self._use(fill, colour, width)
        polygon = QPolygonF(list(points))
        if fill:
            self.painter.drawPolygon(polygon)
        else:
            self.painter.drawPolyline(polygon)

    def bar(self, box: QRectF, share: float, colour: str = ACCENT, track: str = FAINT) -> None:
        radius = box.height() / 2
        if track:
            self.box(box, track, radius=radius)
        if share > 0:
            done = QRectF(box.x(), box.y(), max(min(share, 1.0) * box.width(), box.height()), box.height())
            self.box(done, colour, radius=radius)

    def _use(self, fill: str, edge: str, width: float) -> None:
        self.painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
        if edge:
            round_ends = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
            self.painter.setPen(QPen(QColor(edge), width, *round_ends))
        else:
            self.painter.setPen(Qt.PenStyle.NoPen)


def around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def fitted(width: float, height: float, room: QRectF) -> QRectF:
    scale = min(room.width() / width, room.height() / height)
    return around(room.center(), width * scale, height * scale)
