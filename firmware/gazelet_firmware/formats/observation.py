"""What a frame shows of its user, before anything is known about them. Training needs no more than this.

As bytes: a version, the number of crops, `numbers` as little-endian doubles, then the crops.
"""

from array import array

from ..kernels.buffers import floats
from .method_table import METHOD_TABLE

VERSION = 1
REMEASURED_VERSION = 2  # The same layout. Only `strip-classic` has it, and measures the eyes in another way.
# A crop is centred on an iris, upright in the head's frame, in log intensities.
CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM = 68, 40, 0.75
CROP_SIZE = CROP_COLUMNS * CROP_ROWS
# A bare face has a third, from brows to lips, centred so far below the irises.
# Profiles leave it out, and keep the head's pose instead.
FACE_COLUMNS, FACE_ROWS, FACE_STEP_MM, FACE_BELOW_MM = 96, 84, 1.25, 14.0
FACE_SIZE = FACE_COLUMNS * FACE_ROWS
_CROP_SIZES = (CROP_SIZE, CROP_SIZE, FACE_SIZE)

# Lengths are frame pixels. FOCAL is 0 where unknown; STEP is one millimetre along the head's x axis.
WIDTH, HEIGHT, FOCAL, CENTRE_X, CENTRE_Y, STEP_X, STEP_Y = range(7)
# Two eyes, left first. CONFIDENCE runs to 1, and is 0 for an eye that was not found.
EYES = 7
X, Y, UPPER, LOWER, CONFIDENCE, EYE_SIZE = range(6)
# What the method knows of the head.
HEAD = EYES + 2 * EYE_SIZE
SIZE = HEAD + 13


class Observation:
    def __init__(self, numbers: "array[float]", crops: "list[bytearray]", version: int = VERSION) -> None:
        self.version = version
        self.numbers = numbers
        self.crops = crops

    @staticmethod
    def blank(crops: "list[bytearray]") -> "Observation":
        return Observation(floats(SIZE), crops)

    @staticmethod
    def from_bytes(packed: bytes, method: str) -> "Observation":
        start, count = 2 + 8 * SIZE, packed[1] if len(packed) > 1 else -1
        sizes = _CROP_SIZES[:count]
        counts = METHOD_TABLE[method].crop_counts
        versions = (VERSION,) if count else (VERSION, REMEASURED_VERSION)
        if count not in counts or packed[0] not in versions or len(packed) != start + sum(sizes):
            raise ValueError(f"not an observation of version {VERSION} by the method {method}")
        crops = [bytearray(packed[start + i * CROP_SIZE :][:size]) for i, size in enumerate(sizes)]
        return Observation(array("d", packed[2:start]), crops, packed[0])

    def to_bytes(self) -> bytes:
        parts = [bytes((self.version, len(self.crops))), bytes(self.numbers)]
        return b"".join(parts + [bytes(crop) for crop in self.crops])

    def has_eye(self, side: int) -> bool:
        return self.numbers[EYES + side * EYE_SIZE + CONFIDENCE] > 0
