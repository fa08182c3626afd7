"""The strip paper's smart display: sharp where you look, and coarse everywhere else. Esc ends it.

Usage: python gaze_contingent.py [SOURCE [PICTURE]]
It fills the primary monitor, which must be the calibrated one.
"""

import sys

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

import gazelet

FOCUS_SHARE = 160 / 640  # of the width: one of the paper's windows
COARSENESS = 10


class SmartDisplay(QWidget):
    def __init__(self, device: gazelet.Client, picture_path: str | None = None) -> None:
        super().__init__()
        self.device, self.focus = device, QRectF()
        screen = device.require_gaze()
        width, height = screen.width_px, screen.height_px
        picture = QImage(picture_path) if picture_path else page_of_text(width, height)
        if picture.isNull():
            raise gazelet.GazeletError(f"{picture_path} cannot be read as a picture.")
        smoothly = Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
        self.sharp = picture.scaled(width, height, *smoothly)
        self.coarse = self.sharp.scaled(self.sharp.size() / COARSENESS, *smoothly).scaled(
            width, height, *smoothly
        )
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.close)
        timer = QTimer(self)
        timer.timeout.connect(self.follow)
        timer.start(8)

    def follow(self) -> None:
        sample, side = self.device.latest(), FOCUS_SHARE * self.sharp.width()
        if sample.valid:  # Through a blink the window stays where it was.
            self.focus = QRectF(sample.x_px - side / 2, sample.y_px - side / 2, side, side)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:  # noqa: N802 (Qt's name)
        with QPainter(self) as painter:
            painter.setWindow(
                self.sharp.rect()
            )  # draw in the screen's pixels, whatever the desktop's scaling
            painter.drawImage(0, 0, self.coarse)
            painter.setClipRect(self.focus)
            painter.drawImage(0, 0, self.sharp)


def page_of_text(width: int, height: int) -> QImage:
    page = QImage(width, height, QImage.Format.Format_RGB32)
    page.fill(QColor("white"))
    with QPainter(page) as painter:
        font = painter.font()
        font.setPixelSize(height // 40)
        painter.setFont(font)
        painter.setPen(QColor("black"))
        words = (
            "Only the words that you look at are sharp, and the rest need a hundredth of the pixels. " * 90
        )
        painter.drawText(page.rect(), Qt.TextFlag.TextWordWrap, words)
    return page


if __name__ == "__main__":
    application = QApplication()
    with gazelet.connect(sys.argv[1] if sys.argv[1:] else None) as connected:
        display = SmartDisplay(connected, *sys.argv[2:3])
        display.showFullScreen()
        application.exec()
