"""How events reach a host. docs/events.md says what they mean."""

from .message import Layout, Message

EVENTS = 128  # Heartbeat.wishes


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
