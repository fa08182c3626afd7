"""The model: all that the device keeps of a calibration. docs/reference/model.md gives its layout."""

import struct
from array import array
from binascii import crc32

from . import parameters
from .eye_networks import TEMPLATE_SIZE
from .method_table import METHOD_TABLE, METHODS
from .quantized_network import check_network
from .reading import EYE_CHOICES

VERSION = 2
MAX_MODEL_BYTES = 262144
_MAGIC = b"GZLM"
_HEADER, _PART_HEADER, _PART_VERSION = "<4sBBBBHHHH", "<4sI", 1

# A face's surface: the points in each frequency band, and the floats in a point.
SURFACE_POINTS, POINT_SIZE = (640, 240, 120), 5


class ModelError(ValueError):
    """The bytes are not a model that this firmware can run."""


class Model:
    """`networks`: the gaze network, then the left eye's, then the right eye's.

    `surface` is empty but for `face`. `templates` is empty for the baselines and models from version 1.
    """

    def __init__(
        self,
        method: str,
        eyes: str,
        screen_px: "tuple[int, int]",
        frame_px: "tuple[int, int]",
        params: "array[float]",
        networks: "list[array[int]]",
        surface: "array[float] | None" = None,
        templates: bytes = b"",
    ) -> None:
        self.method = method
        self.eyes = eyes
        self.screen_width_px, self.screen_height_px = screen_px
        self.frame_width, self.frame_height = frame_px
        self.params = params
        self.networks = networks
        self.surface = surface or array("f")
        self.templates = templates

    def to_bytes(self) -> bytes:
        kinds = (VERSION, METHODS.index(self.method), EYE_CHOICES.index(self.eyes), len(self.networks))
        sizes = (self.screen_width_px, self.screen_height_px, self.frame_width, self.frame_height)
        networks = [bytes(network) for network in self.networks]
        blocks = {b"APPE": [self.templates, bytes(self.surface)] + networks[1:], b"NETW": networks[:1]}
        pieces = [struct.pack(_HEADER, _MAGIC, *(kinds + sizes))]
        for name, indices in parameters.PARTS:
            pieces.append(struct.pack(_PART_HEADER, name, _PART_VERSION))
            for block in [bytes(array("d", [self.params[i] for i in indices]))] + blocks.get(name, []):
                pieces += [struct.pack("<I", len(block)), block]
        body = b"".join(pieces)
        return body + struct.pack("<I", crc32(body))

    @staticmethod
    def from_bytes(packed: bytes) -> "Model":
        start, end = struct.calcsize(_HEADER), len(packed) - 4
        if packed[:4] != _MAGIC or not start <= end <= MAX_MODEL_BYTES:
            raise ModelError("it is not a gazelet model")
        _, version, method, eyes, count, width, height, columns, rows = struct.unpack_from(_HEADER, packed)
        if not 1 <= version <= VERSION:
            raise ModelError(
                f"the model has version {version}, and this gazelet reads up to version {VERSION}"
            )
        if crc32(packed[:end]) != struct.unpack_from("<I", packed, end)[0]:
            raise ModelError("the model is damaged or cut short: its checksum is wrong")
        shapes = METHOD_TABLE[METHODS[method]].network_shapes if method < len(METHODS) else []
        if (
            not shapes
            or count != len(shapes)
            or eyes >= len(EYE_CHOICES)
            or 0 in (width, height, columns, rows)
        ):
            raise ModelError("the model's method, eyes or sizes are not ones that this gazelet knows")
        params = parameters.default_parameters(columns, rows)
        model = Model(METHODS[method], EYE_CHOICES[eyes], (width, height), (columns, rows), params, [])
        reader = _Reader(packed, start, end)
        (_read_version_1 if version == 1 else _read_parts)(reader, model, count)
        if reader.left():
            raise ModelError("the model's length does not fit its method")
        _check(model)
        return model


class _Reader:
    def __init__(self, packed: bytes, start: int, end: int) -> None:
        self._packed, self._at, self._end = packed, start, end

    def left(self) -> int:
        return self._end - self._at

    def take(self, size: int, item_size: int = 1) -> bytes:
        if size > self.left() or size % item_size:
            raise ModelError("a part of the model is cut short")
        self._at += size
        return bytes(self._packed[self._at - size : self._at])

    def word(self) -> int:
        return int(struct.unpack("<I", self.take(4))[0])

    def block(self, item_size: int) -> bytes:
        return self.take(self.word(), item_size)


def _read_parts(reader: _Reader, model: Model, network_count: int) -> None:
    for name, indices in parameters.PARTS:
        if (reader.take(4), reader.word()) != (name, _PART_VERSION) or reader.word() != 8 * len(indices):
            raise ModelError(f"the model's part {name.decode()} is missing, or from a later gazelet")
        for index, value in zip(indices, array("d", reader.take(8 * len(indices)))):
            model.params[index] = value
        if name == b"APPE":
            model.templates, model.surface = reader.block(1), array("f", reader.block(4))
            model.networks = [array("H", reader.block(2)) for _ in range(network_count - 1)]
        elif name == b"NETW":
            model.networks.insert(0, array("H", reader.block(2)))


def _read_version_1(reader: _Reader, model: Model, network_count: int) -> None:
    """It has no parts and no templates. The later parameters keep defaults that change nothing."""
    model.params[: parameters.VERSION_1_SIZE] = array("d", reader.take(8 * parameters.VERSION_1_SIZE))
    model.networks = [array("H", reader.take(2 * reader.word())) for _ in range(network_count)]
    model.surface = array("f", reader.take(reader.left() // 4 * 4))


def _check(model: Model) -> None:
    method, params = METHOD_TABLE[model.method], model.params
    if not all(abs(value) < 1e6 for value in params) or min(params[i] for i in parameters.DIVISORS) < 1e-3:
        raise ModelError("a number in the model is out of range")
    for network, shape in zip(model.networks, method.network_shapes):
        try:
            check_network(network, *shape)
        except ValueError as error:
            raise ModelError(f"in the model, {error}")
    surface_size = POINT_SIZE * sum(SURFACE_POINTS) * method.has_surface
    if len(model.surface) != surface_size or len(model.templates) not in (0, 2 * TEMPLATE_SIZE):
        raise ModelError("the model's length does not fit its method")
    if not all(abs(value) < 1e6 for value in model.surface):
        raise ModelError("a number in the face's surface is out of range")
