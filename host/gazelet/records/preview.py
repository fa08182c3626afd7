"""What a live view draws."""

import struct
from dataclasses import dataclass

from gazelet.records.sample import Sample
from gazelet_firmware.protocol import messages

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Preview:
    """Positions, the pupils' too, are in the full frame's pixels: `place` maps them to the picture."""

    sample: Sample
    pixels: bytes  # grey, row by row, not mirrored
    width: int
    height: int
    frame_width: int
    frame_height: int
    step: int  # frame pixels to a picture pixel
    outline: Polygon  # of the strip or face; empty where none was found
    windows: tuple[Polygon, ...]  # of the eyes
    left_lids_px: tuple[float, float]  # from the pupil to the upper lid and to the lower
    right_lids_px: tuple[float, float]
    brightness: float  # around the eyes, 0 to 255

    def place(self, x_px: float, y_px: float) -> tuple[float, float]:
        """From the picture's top left corner, in its pixels."""
        return (x_px + 0.5) / self.step, (y_px + 0.5) / self.step

    @classmethod
    def from_message(cls, message: messages.Preview, time_s: float) -> "Preview":
        count = message.outline_count + message.window_count
        numbers = struct.unpack_from(f"<{count}f", message.body)
        corners = tuple(zip(numbers[::2], numbers[1::2], strict=True))
        outline_end = message.outline_count // 2
        return cls(
            Sample.from_reading(message, time_s, message.sequence),
            message.body[4 * count :],
            message.frame_width // message.step,
            message.frame_height // message.step,
            message.frame_width,
            message.frame_height,
            message.step,
            corners[:outline_end],
            tuple(corners[start : start + 4] for start in range(outline_end, len(corners), 4)),
            (message.left_upper, message.left_lower),
            (message.right_upper, message.right_lower),
            message.brightness,
        )
