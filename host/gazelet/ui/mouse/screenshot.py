"""A picture of one monitor, for the zoom step. It stays in memory."""

import os
from subprocess import CalledProcessError

from PySide6.QtGui import QImage

from gazelet.errors import GazeletError
from gazelet.macos import may_record_screen
from gazelet.records.monitor import Monitor
from gazelet.ui.desktop import qt_screen


def screenshot(monitor: Monitor) -> QImage:
    if os.environ.get("WAYLAND_DISPLAY"):
        return _through_the_desktop(monitor)
    # Without leave, macOS gives the bare wallpaper.
    image = qt_screen(monitor).grabWindow(0).toImage() if may_record_screen() else QImage()
    if image.isNull():
        raise GazeletError("Zoom is off: allow gazelet, or its terminal, to record the screen")
    image.setDevicePixelRatio(1)
    return image


def _through_the_desktop(monitor: Monitor) -> QImage:
    """Wayland shows no program another's windows, but Pillow knows each desktop's own tool."""
    from PIL import ImageGrab

    try:
        whole = ImageGrab.grab()
    except (OSError, CalledProcessError) as error:
        raise GazeletError("Zoom is off: it needs gnome-screenshot, spectacle or grim") from error
    left, top, width, height = monitor.area
    right, bottom = left + width, top + height
    box = left * whole.width, top * whole.height, right * whole.width, bottom * whole.height
    part = whole.crop(box).convert("RGB")
    return QImage(part.tobytes(), part.width, part.height, 3 * part.width, QImage.Format.Format_RGB888).copy()
