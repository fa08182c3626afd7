"""For any interpreter: prints all that a tracker says of a file of 640 x 480 frames, one line a frame."""

import json
import sys
from binascii import crc32

from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import SIZE
from gazelet_firmware.imaging.frame import Frame, Optics
from gazelet_firmware.tracking.tracker import Tracker


def readings(method, film_path, model_path=None):
    model = None
    if model_path:
        with open(model_path, "rb") as file:
            model = Model.from_bytes(file.read())
    tracker, pixels, captured_ns = Tracker(method, model), bytearray(640 * 480), 0
    with open(film_path, "rb") as film:
        while film.readinto(pixels):
            captured_ns += 50000000
            reading = tracker.process(Frame(pixels, 640, 480, 640, captured_ns, Optics(900.0, 319.5, 239.5)))
            told = {"pictures": crc32(tracker.observation()[2 + 8 * SIZE :])}
            for name, value in reading.__dict__.items():
                for index, number in enumerate(value if isinstance(value, tuple) else (value,)):
                    told[f"{name} {index}"] = float(number) if number == number else None
            yield told


if __name__ == "__main__":
    for told in readings(*sys.argv[1:]):
        print(json.dumps(told))
