"""For any interpreter: writes the gaze of each 640 x 480 frame in a file, as two f32, in one write."""

import struct
import sys

from gazelet_firmware.formats.model import Model
from gazelet_firmware.imaging.frame import Frame, Optics
from gazelet_firmware.tracking.tracker import Tracker


def main(model_path: str, film_path: str, focal_px: str) -> None:
    with open(model_path, "rb") as file:
        model = Model.from_bytes(file.read())
    tracker, pixels = Tracker(model.method, model), bytearray(640 * 480)
    optics, captured_ns = Optics(float(focal_px), 319.5, 239.5), 86_400_000_000_000  # a day after starting
    with open(film_path, "rb") as film:
        while film.readinto(pixels):
            captured_ns += 33_333_333
            reading = tracker.process(Frame(pixels, 640, 480, 640, captured_ns, optics))
            sys.stdout.buffer.write(struct.pack("<ff", reading.raw_x, reading.raw_y))


if __name__ == "__main__":
    main(*sys.argv[1:])
