"""Buffers for the kernels, allocated once."""

from array import array

ZERO32 = 0x10000000  # Viper's loads differ in sign by CPU, so signed words are stored with this added.


def floats(count: int) -> "array[float]":
    return array("d", [0.0] * count)


def halfwords(count: int) -> "array[int]":
    return array("H", [0] * count)


def words(count: int) -> "array[int]":
    return array("I", [0] * count)
