"""Every message between host and device. docs/reference/protocol.md specifies them.

A reply carries its request's id, and a streamed message the tag of the latest heartbeat.
Every request may be sent twice without harm, so a host simply repeats one that got no reply.
"""

import json
from binascii import hexlify
from hashlib import sha256

from ..formats.reading import Reading
from .codec import Layout, Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# pid.codes lends these ids for private testing only.
USB_VENDOR_ID = 0x1209
USB_PRODUCT_ID = 0x0001
USB_PRODUCT_NAME = "gazelet"

HEARTBEAT_TIMEOUT_NS = 3_000_000_000
MAX_GAZE_AGE_NS = 1_000_000_000
SEQUENCE_MASK = 0xFFFFFFFF
CHUNK_BYTES = 4096
MAX_PREVIEW_PX = 320
MAX_FIRMWARE_BYTES = 4_000_000

# Heartbeat.subscriptions
GAZE = 1
OBSERVATIONS = 2  # fill Gaze.observation
PREVIEW = 4
CALIBRATING = 8  # targets are on the screen: the pointer keeps still
TRIAL = 16  # track with the trial method or model instead of the stored one
OWN_POINTER = 32  # the device's pointer logic is suspended, and the host may send MouseReports
POINTER_STATES = 64  # stream a PointerState for each frame
EVENTS = 128
CORRECTIONS = 256  # stream a CorrectionReport for each change

MOUSE_FORMAT = "<hhBb"  # x, y, buttons, wheel
MOUSE_BYTES = 6

_READING_FIELDS = (
    "sequence:I captured_ns:q state:B drifted:B confidence:f x:f y:f raw_x:f raw_y:f "
    "left_x:f left_y:f right_x:f right_y:f distance_mm:f yaw_deg:f pitch_deg:f roll_deg:f "
)


def model_id(model: bytes) -> str:
    return hexlify(sha256(model).digest()[:8]).decode()


def pack_profile(model: bytes, settings: "dict[str, Any]") -> bytes:
    """An upload for the purpose `profile`: a line of settings, then the model that they go with."""
    return json.dumps(settings).encode() + b"\n" + model


class Done(Message):
    KIND = 0x01


class ErrorReply(Message):
    """May answer any request. The reason is a sentence for the user."""

    KIND = 0x02
    LAYOUT = Layout("reason:text")
    reason: str


class Hello(Message):
    KIND = 0x03


class Identity(Message):
    KIND = 0x04
    LAYOUT = Layout("facts:json")
    facts: "dict[str, Any]"


class Heartbeat(Message):
    """Restates every subscription, so the next one repairs any loss. Without heartbeats they expire."""

    KIND = 0x05
    LAYOUT = Layout("subscriptions:H tag:H preview_px:H")
    subscriptions: int
    tag: int
    preview_px: int  # the most that a preview's longer side may be


class HeartbeatReply(Message):
    KIND = 0x06
    LAYOUT = Layout("now_ns:q sequence:I damaged_count:I unsent_count:I problem:text")
    now_ns: int  # on the clock that stamps frames
    sequence: int  # of the next frame
    damaged_count: int
    unsent_count: int
    problem: str  # why no frames are being tracked; empty when all is well


class Gaze(Message, Reading):
    KIND = 0x07
    LAYOUT = Layout(_READING_FIELDS + "observation:bytes")
    sequence: int
    observation: bytes


class Preview(Message, Reading):
    """A small grey picture and what was found in it. Positions are in the full frame's pixels."""

    KIND = 0x08
    LAYOUT = Layout(
        _READING_FIELDS + "left_upper:f left_lower:f right_upper:f right_lower:f brightness:f "
        "frame_width:H frame_height:H step:H outline_count:B window_count:B body:bytes"
    )
    sequence: int
    frame_width: int
    frame_height: int
    step: int  # frame pixels to a preview pixel
    outline_count: int
    window_count: int
    body: bytes  # the outline's floats, the windows' floats, then the pixels row by row


class Pull(Message):
    """Makes a lock-step device take the frame with this number. Its Gaze or End is the answer."""

    KIND = 0x09
    LAYOUT = Layout("sequence:I")
    sequence: int


class End(Message):
    """A lock-step camera has no more frames."""

    KIND = 0x0A
    LAYOUT = Layout("problem:text")
    problem: str  # empty at the true end


class Target(Message):
    """Where a simulated person should look, as fractions of the screen. It gets no reply."""

    KIND = 0x0B
    LAYOUT = Layout("x:f y:f")
    x: float
    y: float


class Configure(Message):
    """Changes all the given settings or none. An empty object only asks."""

    KIND = 0x0C
    LAYOUT = Layout("changes:json")
    changes: "dict[str, Any]"


class Configuration(Message):
    KIND = 0x0D
    LAYOUT = Layout("values:json")
    values: "dict[str, Any]"


class Trial(Message):
    """Readies a tracker that is never stored. An upload for the purpose `trial` gives it a model."""

    KIND = 0x0E
    LAYOUT = Layout("choices:json")
    choices: "dict[str, Any]"  # method, eyes


class UploadBegin(Message):
    KIND = 0x0F
    LAYOUT = Layout("size:I digest:32s purpose:text")
    size: int
    digest: bytes  # SHA-256
    purpose: str


class UploadChunk(Message):
    KIND = 0x10
    LAYOUT = Layout("offset:I content:bytes")
    offset: int
    content: bytes


class UploadCommit(Message):
    KIND = 0x11


class ForgetModel(Message):
    KIND = 0x12


class Confirm(Message):
    """The eyes rested on this point, in screen pixels, up to this time. CorrectionReply answers it."""

    KIND = 0x13
    LAYOUT = Layout("x:f y:f time_ns:q duration_ms:H deliberate:B")
    x: float
    y: float
    time_ns: int
    duration_ms: int
    deliberate: int


class ReadCorrection(Message):
    KIND = 0x14


class SetCorrection(Message):
    """Puts back what a CorrectionReply gave. Empty, it undoes all that was learned."""

    KIND = 0x15
    LAYOUT = Layout("correction:bytes")
    correction: bytes


class CorrectionReply(Message):
    KIND = 0x16
    LAYOUT = Layout("outcome:B correction:bytes")
    outcome: int  # of a Confirm, and otherwise 0
    correction: bytes


class CorrectionReport(Message):
    """The correction has changed, whoever confirmed the look. It comes before the first Gaze to have it."""

    KIND = 0x31
    LAYOUT = Layout("correction:bytes")
    correction: bytes


class EventReport(Message):
    """Comes before its frame's Gaze. A fixation under way is reported, unfinished, at each of its frames."""

    KIND = 0x30
    LAYOUT = Layout("kind:B finished:B start_ns:q end_ns:q x:f y:f start_x:f start_y:f")
    kind: int
    finished: int
    start_ns: int
    end_ns: int
    x: float
    y: float
    start_x: float
    start_y: float


class SetPointer(Message):
    """Changes `paused`, `next_click` or `give_way_s`, and is answered by PointerReply."""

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


class PointerReply(PointerState):
    """A PointerState as a reply. It has its own kind, since a kind is either streamed or a reply."""

    KIND = 0x28


class MouseReports(Message):
    """Mouse states for the device to send as its own. A recent `number` marks a repeat."""

    KIND = 0x22
    LAYOUT = Layout("number:I states:bytes")
    number: int
    states: bytes  # MOUSE_FORMAT each, in the calibrated screen's pixels


class Inspect(Message):
    """Is answered by BoardInfo."""

    KIND = 0x23


class BoardInfo(Message):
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
    """A new number starts timing the tracker on the camera's next frames. BoardInfo gives the progress."""

    KIND = 0x27
    LAYOUT = Layout("number:I frame_count:H")
    number: int
    frame_count: int
