"""Fills numba's cache, and fails if this firmware cannot track. Runs at install and after an update."""

import importlib
import importlib.util
import pkgutil

from ... import kernels
from ...frame import Frame
from ...reading import METHODS
from ...tracker import Tracker
from . import main as _entry_point  # noqa: F401  (that it imports is part of the test)
from .view import FRAME_HEIGHT, FRAME_WIDTH


def main() -> None:
    for module in pkgutil.iter_modules(kernels.__path__, f"{kernels.__name__}."):
        importlib.import_module(module.name)
    frame = Frame(bytearray(FRAME_WIDTH * FRAME_HEIGHT), FRAME_WIDTH, FRAME_HEIGHT, FRAME_WIDTH, 0)
    for method in METHODS:
        if method.startswith("strip") or importlib.util.find_spec("cv2"):
            Tracker(method).process(frame)


if __name__ == "__main__":
    main()
