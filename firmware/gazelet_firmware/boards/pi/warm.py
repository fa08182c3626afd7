"""Fills numba's cache, and fails if this firmware cannot track. Runs at install and after an update."""

import importlib
import importlib.util
from pathlib import Path

from ...formats.method_table import METHODS
from ...imaging.frame import Frame
from ...tracking.face.cascade import cascade_path
from ...tracking.tracker import Tracker
from .sensor_crop import FRAME_HEIGHT, FRAME_WIDTH

PACKAGE = Path(__file__).parents[2]


def main() -> None:
    """Importing a module compiles it. A face method is left out if its part of OpenCV is missing."""
    has_opencv = importlib.util.find_spec("cv2") is not None
    lacks = {"face": cascade_path() is None, "face-classic": not has_opencv}
    left_out = {"micropython"} if has_opencv else {"micropython", "face_paper"}
    for path in sorted(PACKAGE.rglob("[a-z]*.py")):
        names = path.relative_to(PACKAGE.parent).with_suffix("").parts
        if left_out.isdisjoint(names):
            importlib.import_module(".".join(names))
    frame = Frame(bytearray(FRAME_WIDTH * FRAME_HEIGHT), FRAME_WIDTH, FRAME_HEIGHT, FRAME_WIDTH, 0)
    for method in METHODS:
        if not lacks.get(method):
            Tracker(method).process(frame)


if __name__ == "__main__":
    main()
