"""Buffers for the kernels, allocated once."""

from array import array

from .kernels.viper import Floats, ptr16, ptr32

# Viper's loads are unsigned or differ by CPU, so signed values are stored with these added.
ZERO16 = 0x8000
ZERO32 = 0x10000000


def floats(count: int) -> Floats:
    return array("d", [0.0] * count)


def halfwords(count: int) -> ptr16:
    return array("H", [0] * count)


def words(count: int) -> ptr32:
    return array("I", [0] * count)
