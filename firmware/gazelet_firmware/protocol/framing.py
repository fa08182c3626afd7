"""Packets on a byte stream: delimited, checksummed and free of I/O.

    END  escaped(direction, version, kind, request id, payload, CRC-32)  END

END and the escapes are SLIP's (RFC 1055). These hold in every protocol version:
- END never occurs inside a packet, so the first whole packet after any damage is read.
- The header and the checksum keep their layout, so either side can name the other's version.
- A decoder holds at most one packet's worth of bytes.
"""

import struct
from binascii import crc32

PROTOCOL_VERSION = 1
# Neither is ASCII, so typed text is never taken for the start of a packet.
TO_DEVICE = 0xA5
TO_HOST = 0xA6
MAX_PAYLOAD_BYTES = {TO_DEVICE: 8192, TO_HOST: 131072}

_END = b"\xc0"
_ESCAPE = b"\xdb"
_ESCAPED_END = b"\xdb\xdc"
_ESCAPED_ESCAPE = b"\xdb\xdd"
_HEADER = "<BBBH"
_HEADER_BYTES = 5
_CHECKSUM_BYTES = 4


class Packet:
    def __init__(self, version: int, kind: int, request_id: int, payload: bytes) -> None:
        self.version = version
        self.kind = kind
        self.request_id = request_id
        self.payload = payload


def encode(
    direction: int, kind: int, request_id: int, payload: bytes, version: int = PROTOCOL_VERSION
) -> bytes:
    if len(payload) > MAX_PAYLOAD_BYTES[direction]:
        raise ValueError(f"A payload of {len(payload)} bytes exceeds {MAX_PAYLOAD_BYTES[direction]}.")
    body = struct.pack(_HEADER, direction, version, kind, request_id) + payload
    body += struct.pack("<I", crc32(body))
    return _END + body.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class Decoder:
    """Reads the packets that travel in one direction, and counts what it drops."""

    def __init__(self, direction: int) -> None:
        self.damaged_count = 0
        self.echoed_count = 0  # whole packets going the other way: a tty is echoing
        self._direction = direction
        self._limit = 2 * (_HEADER_BYTES + MAX_PAYLOAD_BYTES[direction] + _CHECKSUM_BYTES)
        self._pending = bytearray()

    def feed(self, chunk: bytes) -> "list[Packet]":
        packets = []
        pieces = chunk.split(_END)
        for piece in pieces[:-1]:
            if self._pending:
                piece = bytes(self._pending) + piece
                self._pending = bytearray()
            packet = self._check(piece) if piece else None
            if packet:
                packets.append(packet)
        self._pending.extend(pieces[-1])
        if len(self._pending) > self._limit:
            self._drop_pending()
        return packets

    def take_lines(self) -> "list[bytes]":
        """Whole lines of text that arrived outside any packet."""
        if not self._pending or self._inside_packet():
            return []
        lines = bytes(self._pending).replace(b"\r", b"\n").split(b"\n")
        self._pending = bytearray(lines.pop())
        return lines

    def abandon(self) -> None:
        """The sender has gone quiet: give up on its half-sent packet, which would swallow typed text."""
        if self._pending and self._inside_packet():
            self._drop_pending()

    def _inside_packet(self) -> bool:
        """Noise can look like a direction, but no version is a printable character."""
        return self._pending[0] in (TO_DEVICE, TO_HOST) and bytes(self._pending[1:2]) < b" "

    def _drop_pending(self) -> None:
        self._pending = bytearray()
        self.damaged_count += 1

    def _check(self, escaped: bytes) -> "Packet | None":
        body = escaped.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
        end = len(body) - _CHECKSUM_BYTES
        sized = 0 <= end - _HEADER_BYTES <= MAX_PAYLOAD_BYTES[self._direction]
        if not sized or crc32(memoryview(body)[:end]) != struct.unpack_from("<I", body, end)[0]:
            self.damaged_count += 1
            return None
        direction, version, kind, request_id = struct.unpack_from(_HEADER, body)
        if direction != self._direction:
            self.echoed_count += 1
            return None
        return Packet(version, kind, request_id, body[_HEADER_BYTES:end])
