"""Damage to bytes and to JSON."""

import io
import math
import zipfile
from collections.abc import Iterable
from random import Random
from typing import Any

TELLING_BYTES = b"\x00\x01\x7f\x80\xff\xc0\xdb\xdc\xdd\xa5\xa6\n"
ODD_NUMBERS = (0, 1, -1, 0.5, 1e-3, 1e-300, 255, 9e5, -9e5, 2**31, 1e300, math.inf, -math.inf, math.nan)
ODD_VALUES: tuple[Any, ...] = (
    *ODD_NUMBERS,
    10**400,
    None,
    True,
    "",
    "left",
    "face",
    "\ud800\0",
    [],
    [[1, 2]],
    {},
)


def mutated(chance: Random, content: bytes) -> bytes:
    """One to three flipped bits, changed bytes, losses, insertions and repeats."""
    changed = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(changed) + 1)
        end = start + chance.choice((1, 1, 2, 4, 16))
        span = changed[start:end]
        match chance.randrange(6):
            case 0:
                changed[start : start + 1] = [byte ^ 1 << chance.randrange(8) for byte in span[:1]]
            case 1:
                changed[start:end] = chance.randbytes(len(span))
            case 2:
                changed[start:end] = [chance.choice(TELLING_BYTES)] * len(span)
            case 3:
                del changed[start:end]
            case 4:
                changed[start:start] = chance.choices(TELLING_BYTES, k=end - start)
            case _:
                changed[start:start] = span
    return bytes(changed)


def mutated_json(chance: Random, value: Any) -> Any:
    """A copy in which one value, at any depth, is odd or missing."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    key: Any = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = mutated_json(chance, value[key])
    if chance.random() < 0.1:
        del copy[key]
    return copy


def zipped(members: Iterable[tuple[str, bytes]], compression: int = zipfile.ZIP_STORED) -> bytes:
    """With right checksums, whatever the members hold."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()
