"""The model: all that the device keeps of a calibration. docs/reference/model.md gives its layout."""

import struct
from array import array
from binascii import crc32

from . import parameters
from .method_table import METHOD_TABLE, METHODS
from .quantized_network import check_network
from .reading import EYE_CHOICES

VERSION = 1
MAX_MODEL_BYTES = 262144
_MAGIC = b"GZLM"
_HEADER = "<4sBBBBHHHH"

# A face's surface: the points in each frequency band, and the floats in a point.
SURFACE_POINTS, POINT_SIZE = (640, 240, 120), 5


class ModelError(ValueError):
    """The bytes are not a model that this firmware can run."""


class Model:
    """`networks`: the gaze network, then the left eye's, then the right eye's. `surface` may be empty."""

    def __init__(
        self,
        method: str,
        eyes: str,
        screen_px: "tuple[int, int]",
        frame_px: "tuple[int, int]",
        params: "array[float]",
        networks: "list[array[int]]",
        surface: "array[float] | None" = None,
    ) -> None:
        self.method = method
        self.eyes = eyes
        self.screen_width_px, self.screen_height_px = screen_px
        self.frame_width, self.frame_height = frame_px
        self.params = params
        self.networks = networks
        self.surface = surface or array("f")

    def to_bytes(self) -> bytes:
        kinds = (VERSION, METHODS.index(self.method), EYE_CHOICES.index(self.eyes), len(self.networks))
        sizes = (self.screen_width_px, self.screen_height_px, self.frame_width, self.frame_height)
        body = struct.pack(_HEADER, _MAGIC, *(kinds + sizes)) + bytes(self.params)
        for network in self.networks:
            body += struct.pack("<I", len(network)) + bytes(network)
        body += bytes(self.surface)
        return body + struct.pack("<I", crc32(body))

    @staticmethod
    def from_bytes(packed: bytes) -> "Model":
        start = struct.calcsize(_HEADER)
        at, end = start + 8 * parameters.SIZE, len(packed) - 4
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
        params = array("d", packed[start:at])
        if (
            not all(abs(value) < 1e6 for value in params)
            or min(params[i] for i in parameters.DIVISORS) < 1e-3
        ):
            raise ModelError("a number in the model is out of range")
        networks = []
        for inputs, outputs, limit in shapes:
            first = at + 4
            at = first + 2 * struct.unpack_from("<I", packed, at)[0]
            if at > end:
                raise ModelError("a network in the model is cut short")
            networks.append(array("H", packed[first:at]))
            try:
                check_network(networks[-1], inputs, outputs, limit)
            except ValueError as error:
                raise ModelError(f"in the model, {error}")
        if end - at != 4 * POINT_SIZE * sum(SURFACE_POINTS) * METHOD_TABLE[METHODS[method]].has_surface:
            raise ModelError("the model's length does not fit its method")
        surface = array("f", packed[at:end])
        if not all(abs(value) < 1e6 for value in surface):
            raise ModelError("a number in the face's surface is out of range")
        sizes = (width, height), (columns, rows)
        return Model(METHODS[method], EYE_CHOICES[eyes], sizes[0], sizes[1], params, networks, surface)
