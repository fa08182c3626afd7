"""Another program: a page of 48 px buttons on the second monitor, which prints each click.

One button at a time is magenta. Any press moves that on to another.
"""

import random
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QRasterWindow

SIDE_PX, PITCH_PX = 48, 52
COLUMNS, ROWS = 34, 20  # all but the tab's column
WANTED = "#ff00ff"


class Page(QRasterWindow):
    def __init__(self):
        super().__init__()
        self._chance = random.Random(4)
        self._waiting = [(0, 0), (COLUMNS - 1, 0), (COLUMNS - 1, ROWS - 1), (0, ROWS - 1)]
        self._choose()

    def paintEvent(self, event):  # noqa: N802
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor("#f4f4f4"))
            painter.scale(1 / self.devicePixelRatio(), 1 / self.devicePixelRatio())
            for cell in ((column, row) for column in range(COLUMNS) for row in range(ROWS)):
                colour = WANTED if cell == self._wanted else "#c8ccd2"
                painter.fillRect(*self._corner(cell), SIDE_PX, SIDE_PX, QColor(colour))

    def mousePressEvent(self, event):  # noqa: N802
        at, (left, top) = event.position() * self.devicePixelRatio(), self._corner(self._wanted)
        hit = left <= at.x() < left + SIDE_PX and top <= at.y() < top + SIDE_PX
        print("hit" if hit else "miss", event.button().name, round(at.x()), round(at.y()), flush=True)
        self._choose()

    def _choose(self):
        self._wanted = (
            self._waiting.pop()
            if self._waiting
            else (self._chance.randrange(COLUMNS), self._chance.randrange(ROWS))
        )
        self.update()

    @staticmethod
    def _corner(cell):
        return 8 + cell[0] * PITCH_PX, 22 + cell[1] * PITCH_PX


if __name__ == "__main__":
    application = QGuiApplication(sys.argv)
    page, screen = Page(), max(application.screens(), key=lambda each: each.name() == "wide")
    page.setScreen(screen)
    if sys.platform == "win32":  # Wine would keep a full screen above the lens, and hold the pointer in it
        page.setFlag(Qt.WindowType.FramelessWindowHint)
        page.setGeometry(screen.geometry().adjusted(0, 0, -8, 0))
        page.show()
    else:
        page.setGeometry(screen.geometry())
        page.showFullScreen()
    application.exec()
