"""What a frame shows of its user, before anything is known about them. Training needs no more than this.

As bytes: a version, the number of pictures, `numbers` as little-endian doubles, then the pictures.
"""

from array import array

from .buffers import floats

VERSION = 1
# A picture is centred on an iris, upright in the head's frame, in log tones.
PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_STEP_MM = 68, 40, 0.75
# A bare face has a third, from brows to nose: how far below the irises, and its steps along and down.
FACE_BELOW_MM, FACE_STEP_MM, FACE_DROP_MM = 17.0, 1.4, 2.4
PICTURE_SIZE = PICTURE_COLUMNS * PICTURE_ROWS

# Lengths are frame pixels. FOCAL is 0 where unknown; STEP is one millimetre along the head's x axis.
WIDTH, HEIGHT, FOCAL, CENTRE_X, CENTRE_Y, STEP_X, STEP_Y = range(7)
# Two eyes, left first. SURE runs to 1, and is 0 for an eye that was not found.
EYES = 7
X, Y, UPPER, LOWER, SURE, EYE_SIZE = range(6)
# What the method knows of the head.
HEAD = EYES + 2 * EYE_SIZE
SIZE = HEAD + 13


class Observation:
    def __init__(self, numbers: "array[float]", pictures: "list[bytearray]") -> None:
        self.numbers = numbers
        self.pictures = pictures

    @staticmethod
    def blank(pictures: "list[bytearray]") -> "Observation":
        return Observation(floats(SIZE), pictures)

    @staticmethod
    def from_bytes(packed: bytes) -> "Observation":
        start = 2 + 8 * SIZE
        if len(packed) < start or packed[0] != VERSION or len(packed) != start + packed[1] * PICTURE_SIZE:
            raise ValueError("not an observation of version 1")
        pictures = [
            bytearray(packed[at : at + PICTURE_SIZE]) for at in range(start, len(packed), PICTURE_SIZE)
        ]
        return Observation(array("d", packed[2:start]), pictures)

    def to_bytes(self) -> bytes:
        parts = [bytes((VERSION, len(self.pictures))), bytes(self.numbers)]
        return b"".join(parts + [bytes(picture) for picture in self.pictures])

    def has_eye(self, side: int) -> bool:
        return self.numbers[EYES + side * EYE_SIZE + SURE] > 0
