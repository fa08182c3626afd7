"""The model: all that the device keeps of a calibration. docs/reference/model.md gives its layout."""

import struct
from array import array
from binascii import crc32

from . import parameters as layout
from .method_table import METHOD_TABLE, METHODS
from .quantized_network import check_program
from .reading import EYE_CHOICES

VERSION = 1
MAX_MODEL_BYTES = 262144
_MAGIC = b"GZLM"
_HEADER = "<4sBBBBHHHH"

# A bare face's surface: how many points each band of detail has, and the numbers to a point.
SURFACE_POINTS, POINT_SIZE = (640, 240, 120), 5


class ModelError(ValueError):
    """The bytes are not a model that this firmware can run."""


class Model:
    """`programs` are the network, then the left eye's, then the right eye's. Only `face` has a `surface`."""

    def __init__(
        self,
        method: str,
        eyes: str,
        screen_px: "tuple[int, int]",
        frame_px: "tuple[int, int]",
        person: "array[float]",
        programs: "list[array[int]]",
        surface: "array[float] | None" = None,
    ) -> None:
        self.method = method
        self.eyes = eyes
        self.screen_width_px, self.screen_height_px = screen_px
        self.frame_width, self.frame_height = frame_px
        self.person = person
        self.programs = programs
        self.surface = surface or array("f")

    def to_bytes(self) -> bytes:
        kinds = (VERSION, METHODS.index(self.method), EYE_CHOICES.index(self.eyes), len(self.programs))
        sizes = (self.screen_width_px, self.screen_height_px, self.frame_width, self.frame_height)
        body = struct.pack(_HEADER, _MAGIC, *(kinds + sizes)) + bytes(self.person)
        for program in self.programs:
            body += struct.pack("<I", len(program)) + bytes(program)
        body += bytes(self.surface)
        return body + struct.pack("<I", crc32(body))

    @staticmethod
    def from_bytes(packed: bytes) -> "Model":
        start = struct.calcsize(_HEADER)
        at, end = start + 8 * layout.SIZE, len(packed) - 4
        if packed[:4] != _MAGIC or not start <= end <= MAX_MODEL_BYTES:
            raise ModelError("it is not a gazelet model")
        _, version, method, eyes, count, width, height, columns, rows = struct.unpack_from(_HEADER, packed)
        if version != VERSION:
            raise ModelError(f"the model has version {version}, and this gazelet reads version {VERSION}")
        if at > end or crc32(packed[:end]) != struct.unpack_from("<I", packed, end)[0]:
            raise ModelError("the model is damaged or cut short: its checksum is wrong")
        shapes = METHOD_TABLE[METHODS[method]].network_shapes if method < len(METHODS) else []
        if (
            not shapes
            or count != len(shapes)
            or eyes >= len(EYE_CHOICES)
            or 0 in (width, height, columns, rows)
        ):
            raise ModelError("the model's method, eyes or sizes are not ones that this gazelet knows")
        person = array("d", packed[start:at])
        if not all(abs(value) < 1e6 for value in person) or min(person[i] for i in layout.DIVISORS) < 1e-3:
            raise ModelError("a number in the model is out of range")
        programs = []
        for inputs, outputs, limit in shapes:
            first = at + 4
            at = first + 2 * struct.unpack_from("<I", packed, at)[0]
            if at > end:
                raise ModelError("a network in the model is cut short")
            programs.append(array("H", packed[first:at]))
            try:
                check_program(programs[-1], inputs, outputs, limit)
            except ValueError as error:
                raise ModelError(f"in the model, {error}")
        if end - at != 4 * POINT_SIZE * sum(SURFACE_POINTS) * METHOD_TABLE[METHODS[method]].has_surface:
            raise ModelError("the model's length does not fit its method")
        surface = array("f", packed[at:end])
        if not all(abs(value) < 1e6 for value in surface):
            raise ModelError("a number in the face's surface is out of range")
        sizes = (width, height), (columns, rows)
        return Model(METHODS[method], EYE_CHOICES[eyes], sizes[0], sizes[1], person, programs, surface)
