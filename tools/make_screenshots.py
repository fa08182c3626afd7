"""Remakes the pictures of the windows in docs/images, from the tour that `gazelet demo --window` gives.

xvfb-run -s "-screen 0 1920x1080x24" python tools/make_screenshots.py

keyboard.png is one of those that tests/end_to_end/desktop/test_keyboard.py saves in $GAZELET_SCREENSHOTS,
settings.png is cut from one of test_pointer.py's, and app.png from one of test_app.py's.
"""

from pathlib import Path

from PySide6.QtCore import Qt

from gazelet.client.client import connect
from gazelet.simulator.rig import WIDE_SCREEN, Rig
from gazelet.sources.simulated import SimulatedSource
from gazelet.ui.desktop import application, monitors
from gazelet.ui.mouse.screenshot import screenshot
from gazelet.ui.tour import show_tour
from gazelet_firmware.imaging.frame import Frame

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTH_PX = 800
# By a window's title: the file, and how many frames the window has been there.
SHOTS = {
    "gazelet: Result": ("result.png", 70),
    "gazelet: Live view": ("view.jpg", 50),
    "gazelet: palette": ("palette.png", 28),
}
_counts = dict.fromkeys(SHOTS, 0)


class Photographer(SimulatedSource):
    """In lock-step, so each frame is asked for when the screen shows the last one."""

    def read(self, timeout_s: float) -> Frame | None:
        for window in application().topLevelWindows():
            if window.isVisible() and window.title() in SHOTS:
                _counts[window.title()] += 1
                name, count = SHOTS[window.title()]
                if _counts[window.title()] == count:
                    picture = screenshot(monitors()[0])
                    small = picture.scaledToWidth(WIDTH_PX, Qt.TransformationMode.SmoothTransformation)
                    small.save(str(IMAGES / name), quality=85 if name.endswith(".jpg") else 0)
                    print(IMAGES / name)
        return super().read(timeout_s)


if __name__ == "__main__":
    with connect(Photographer.from_seed(0, Rig(screen=WIDE_SCREEN), live=False), method="strip") as client:
        show_tour(client, monitors()[0], "standard", head_movement=True)
