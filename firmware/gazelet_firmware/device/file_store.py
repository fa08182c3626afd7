"""A key-value store in a folder, safe against power loss.

Each name has two files, and a save overwrites the older. Renaming would be simpler, but it is not
atomic on the FAT file systems of microcontrollers.
"""

import os
import struct
from binascii import crc32

from .interfaces import Store

_MAGIC = b"GZS1"
_HEADER = "<4sII"  # magic, CRC-32 of the generation and the content, generation
_HEADER_BYTES = 12
_CHECKED_FROM = 8


class FileStore(Store):
    """The folder's parent must exist."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        try:
            os.stat(folder)
        except OSError:
            os.mkdir(folder)

    def load(self, name: str) -> bytes:
        _, content = self._newest(name)
        return content

    def save(self, name: str, content: bytes) -> None:
        previous, _ = self._newest(name)
        generation = previous + 1
        checksum = crc32(content, crc32(struct.pack("<I", generation)))
        with open(self._path(name, generation % 2), "wb") as file:
            file.write(struct.pack(_HEADER, _MAGIC, checksum, generation))
            file.write(content)
            file.flush()
            if hasattr(os, "fsync"):  # MicroPython writes through on close
                os.fsync(file.fileno())

    def _path(self, name: str, slot: int) -> str:
        return f"{self._folder}/{name}.{slot}"

    def _newest(self, name: str) -> "tuple[int, bytes]":
        return max(self._read(self._path(name, 0)), self._read(self._path(name, 1)))

    def _read(self, path: str) -> "tuple[int, bytes]":
        try:
            with open(path, "rb") as file:
                stored = file.read()
        except OSError:
            return 0, b""
        if len(stored) >= _HEADER_BYTES:
            magic, checksum, generation = struct.unpack_from(_HEADER, stored)
            if magic == _MAGIC and checksum == crc32(memoryview(stored)[_CHECKED_FROM:]):
                return generation, stored[_HEADER_BYTES:]
        return 0, b""
