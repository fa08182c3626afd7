"""How a message's fields become a packet's payload, and back."""

import json
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


class MessageError(ValueError):
    """The peer sent a payload that does not fit its kind."""


class Layout:
    """Fields written as `name:code`, with the little-endian codes of `struct`.

    The last may have the code `bytes`, `text` (UTF-8) or `json` (an object), and takes the rest.
    """

    def __init__(self, fields: str = "") -> None:
        pairs = [field.split(":") for field in fields.split()]
        self.names = [name for name, _ in pairs]
        self.tail = pairs.pop()[1] if pairs and pairs[-1][1] in ("bytes", "text", "json") else ""
        self.format = "<" + "".join(code for _, code in pairs)
        self.size = struct.calcsize(self.format)


class Message:
    """A subclass gives KIND and LAYOUT, and is built from its fields' values in order."""

    KIND = 0
    LAYOUT = Layout()

    def __init__(self, *values: object) -> None:
        names = self.LAYOUT.names
        if len(values) != len(names):
            raise TypeError(f"{type(self).__name__} takes {names}, and got {len(values)} values.")
        for name, value in zip(names, values):
            setattr(self, name, value)

    def pack(self) -> bytes:
        layout = self.LAYOUT
        values = [getattr(self, name) for name in layout.names]
        tail = values.pop() if layout.tail else b""
        if layout.tail == "json":
            tail = json.dumps(tail).encode()
        elif isinstance(tail, str):
            tail = tail.encode("utf-8", "replace")  # a refusal may quote half a surrogate pair
        return struct.pack(layout.format, *values) + tail

    @classmethod
    def unpack(cls, payload: bytes) -> "Self":
        layout = cls.LAYOUT
        if len(payload) < layout.size or (len(payload) > layout.size and not layout.tail):
            raise MessageError(f"{cls.__name__} has {len(payload)} bytes and needs {layout.size}.")
        values = list(struct.unpack_from(layout.format, payload))
        if layout.tail:
            try:
                values.append(_read_tail(layout.tail, payload[layout.size :]))
            except (ValueError, RuntimeError):  # RuntimeError: JSON nested too deeply
                raise MessageError(f"{cls.__name__} does not end in valid {layout.tail}.")
        return cls(*values)


def _read_tail(code: str, tail: bytes) -> "Any":
    if code == "bytes":
        return tail
    if code == "text":
        return tail.decode()
    document = json.loads(tail.decode())
    if not isinstance(document, dict):
        raise ValueError("not an object")
    return document
