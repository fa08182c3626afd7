"""What a host says only to a device that is a mouse, or that it wants to examine."""

from .message import Layout, Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

USB_PRODUCT_NAME = "gazelet"
MAX_FIRMWARE_BYTES = 4_000_000

# Heartbeat.wishes
OWN_POINTER = 32  # the device's pointer logic rests, and the host may send Drive
POINTER_STATES = 64  # stream a PointerState for each frame

MOUSE_FORMAT = "<hhBb"  # x, y, buttons, wheel
MOUSE_BYTES = 6


class Steer(Message):
    """Changes `paused`, `next_click` or `give_way_s`, and is answered by Steered."""

    KIND = 0x20
    LAYOUT = Layout("changes:json")
    changes: "dict[str, Any]"


class PointerState(Message):
    KIND = 0x21
    LAYOUT = Layout(
        "paused:B suspended:B dragging:B scrolling:B switch_down:B progress:f x:f y:f next_click:text"
    )
    paused: int
    suspended: int
    dragging: int
    scrolling: int
    switch_down: int
    progress: float  # of the dwell, 0 to 1
    x: float  # NaN without gaze
    y: float
    next_click: str


class Steered(PointerState):
    """The same as a reply, which a streamed kind cannot be."""

    KIND = 0x28


class Drive(Message):
    """Mouse states for the device to send as its own. One numbered as a recent one is a repeat."""

    KIND = 0x22
    LAYOUT = Layout("number:I states:bytes")
    number: int
    states: bytes  # MOUSE_FORMAT each, in the calibrated screen's pixels


class Inspect(Message):
    """Is answered by Findings about the board."""

    KIND = 0x23


class Findings(Message):
    KIND = 0x24
    LAYOUT = Layout("facts:json")
    facts: "dict[str, Any]"


class ReadLog(Message):
    KIND = 0x25


class LogText(Message):
    KIND = 0x26
    LAYOUT = Layout("text:text")
    text: str


class Benchmark(Message):
    """A new number starts timing the tracker on the camera's next frames. Findings tell how far it is."""

    KIND = 0x27
    LAYOUT = Layout("number:I frame_count:H")
    number: int
    frame_count: int
