"""Starts Qt, and lists the monitors."""

import os
import sys
from functools import cache

from PySide6.QtCore import QMessageLogContext, QRectF, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QGuiApplication, QScreen

from gazelet.errors import GazeletError
from gazelet.records.monitor import Box, Monitor, measured_screen

NO_WINDOW = (
    "No window can be opened. Run this on the desktop itself, not over a remote shell. "
    "On Debian and Ubuntu, Qt also needs `sudo apt install libxcb-cursor0`."
)


@cache
def application() -> QGuiApplication:
    words = ["gazelet"]
    if sys.platform == "linux" and not os.environ.get("QT_QPA_PLATFORM"):
        if os.environ.get("DISPLAY"):
            # Under Wayland too, whose own windows can neither place themselves nor stay on top.
            words += ["-platform", "xcb"]
        elif not os.environ.get("WAYLAND_DISPLAY"):
            raise GazeletError(NO_WINDOW)
    # Or raising the overlay would take the keyboard from the user's program, and close its menus.
    os.environ.setdefault("QT_MAC_SET_RAISE_PROCESS", "0")
    qInstallMessageHandler(_exit_if_fatal)
    app = QGuiApplication(words)
    qInstallMessageHandler(None)
    app.setQuitOnLastWindowClosed(False)
    return app


def monitors() -> list[Monitor]:
    """From left to right."""
    app = application()
    screens = sorted(app.screens(), key=_native)
    whole = QRectF()
    for screen in screens:
        whole |= QRectF(*_native(screen))
    desktop = (whole.x(), whole.y(), whole.width(), whole.height())
    return [_describe(screen, desktop, screen is app.primaryScreen()) for screen in screens]


def qt_screen(monitor: Monitor) -> QScreen:
    for screen in application().screens():
        if (screen.name(), _native(screen)) == (monitor.name, monitor.native):
            return screen
    raise GazeletError(f"The monitor {monitor.name} has gone or changed. Start again.")


def _describe(screen: QScreen, desktop: Box, primary: bool) -> Monitor:
    box, size_mm, scale = screen.geometry(), screen.physicalSize(), screen.devicePixelRatio()
    # Qt has rounded the scaled size. Monitors have even numbers of pixels.
    width_px, height_px = (2 * round(side * scale / 2) for side in (box.width(), box.height()))
    return Monitor(
        screen.name(),
        (box.x(), box.y(), box.width(), box.height()),
        _native(screen),
        desktop,
        measured_screen(width_px, height_px, size_mm.width(), size_mm.height()),
        primary,
    )


def _native(screen: QScreen) -> Box:
    """Qt scales a screen's size and leaves its corner alone. macOS points in scaled units throughout."""
    box, scale = screen.geometry(), 1.0 if sys.platform == "darwin" else screen.devicePixelRatio()
    return box.x(), box.y(), box.width() * scale, box.height() * scale


def _exit_if_fatal(kind: QtMsgType, _context: QMessageLogContext, _message: str) -> None:
    """Qt is about to abort, with a page of text and a core dump."""
    if kind == QtMsgType.QtFatalMsg:
        print(f"gazelet: {NO_WINDOW}", file=sys.stderr, flush=True)
        os._exit(1)
