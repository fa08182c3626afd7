"""For MicroPython: prints microseconds and whether there was gaze, for each frame of a raw grey film."""

import sys
import time

from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.reading import TRACKING
from gazelet_firmware.imaging.frame import Frame, Optics
from gazelet_firmware.tracking.tracker import Tracker

# mypy: disable-error-code="attr-defined"
# CPython's time has no ticks.


def main(model_path: str, film_path: str, scene: str, width: int, height: int, focal_px: float) -> None:
    with open(model_path, "rb") as file:
        model = Model.from_bytes(file.read())
    tracker, pixels, captured_ns = Tracker(model.method, model), bytearray(width * height), 0
    optics = Optics(focal_px, (width - 1) / 2, (height - 1) / 2)
    with open(film_path, "rb") as film:
        while film.readinto(pixels):
            captured_ns += 33333333
            if scene == "cold":
                tracker.reset()
            start_us = time.ticks_us()
            reading = tracker.process(Frame(pixels, width, height, width, captured_ns, optics))
            print(time.ticks_diff(time.ticks_us(), start_us), int(reading.state == TRACKING))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]), int(sys.argv[5]), float(sys.argv[6]))
