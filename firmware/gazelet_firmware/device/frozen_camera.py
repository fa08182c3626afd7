"""Detects a camera that repeats one frame, which a dwell would take for a steady gaze and click."""

from binascii import crc32

from ..formats.reading import Reading
from ..imaging.frame import Frame

ROWS = 4


class FrozenCameraDetector:
    """Compares checksums of the rows through an eye. Sensor noise makes them differ in real frames.

    A frame without a head is not checked: it can be all black or all white, and it clicks nothing.
    """

    def __init__(self) -> None:
        self._top: int | None = None
        self._checksum = 0

    def repeats(self, frame: Frame) -> bool:
        return self._top is not None and _checksum(frame, self._top) == self._checksum

    def note(self, frame: Frame, reading: Reading) -> None:
        self._top = None
        if reading.windows:
            _, top_y, _, _, _, bottom_y = reading.windows[:6]  # three corners of the first eye window
            middle_y = int((top_y + bottom_y) / 2)
            self._top = max(0, min(middle_y - ROWS // 2, frame.height - ROWS))
            self._checksum = _checksum(frame, self._top)


def _checksum(frame: Frame, top: int) -> int:
    bottom = min(top + ROWS, frame.height)
    frame.ensure_grey(0, top, frame.width, bottom)
    pixels, checksum = memoryview(frame.pixels), 0  # type: ignore[arg-type]
    for row in range(top, bottom):
        checksum = crc32(pixels[row * frame.stride : row * frame.stride + frame.width], checksum)
    return checksum
