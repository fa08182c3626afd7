"""Gaze as lines of text, for a serial terminal or a microcontroller. docs/reference/protocol.md lists them.

Unknown lines get no answer, and nor do the device's own, which begin with # or a digit: a terminal that
echoes would otherwise keep the device talking to itself.
"""

from ..formats.reading import STATE_NAMES, TRACKING, Reading
from ..imaging.frame import Frame
from ..protocol.messages import HEARTBEAT_TIMEOUT_NS
from ..tracking.correction import OUTCOME_NAMES
from ..tracking.event_detection import BLINKING, KIND_NAMES, EventDetector
from .host_link import HostLink
from .interfaces import Service
from .state import DeviceState

HELP = b"# gazelet: type start, stop, screen, events or recenter\r\n"
HEADER = b"# time_ms,state,x,y,confidence\r\n"
_COMMANDS = (b"start", b"stop", b"screen", b"events", b"recenter", b"help", b"?")
_RECENTER_LOOK_NS = 500_000_000
_SCREEN_INTERVAL_NS = 1_000_000_000


def command_in(line: bytes) -> "tuple[bytes, list[int]]":
    """The line's last word and the whole numbers after it. A board that powers up sends noise first."""
    start = len(line)
    while start and (32 <= line[start - 1] < 127 or line[start - 1] == 9):
        start -= 1
    text = line[start:].strip().lower()
    words = [] if text.startswith(b"#") else text.replace(b",", b" ").split()
    numbers: list[int] = []
    while words and words[-1].isdigit() and len(words[-1]) < 6:
        numbers.insert(0, int(words.pop()))
    for command in _COMMANDS:
        if words and words[-1].endswith(command):
            return command, numbers
    return b"", []


class TextMode(Service):
    """An `unasked` one starts by itself and repeats the screen's size, for a listener that cannot talk."""

    capabilities = ("text",)

    def __init__(self, device: DeviceState, host: HostLink, unasked: bool = False) -> None:
        self._device, self._host, self._unasked = device, host, unasked
        self._started = self._with_events = unasked
        self._packet_count = 0
        self._due_ns = self._screen_due_ns = self._captured_ns = self._zero_ns = 0
        self._detector: EventDetector | None = None
        self._detector_px = (0, 0)

    def on_step(self, now_ns: int) -> None:
        host = self._host
        if host.packet_count != self._packet_count:  # a program has taken over the port
            self._packet_count = host.packet_count
            self._stop()
        closed = host.outbox.blocked_ns(now_ns) > HEARTBEAT_TIMEOUT_NS
        if self._started and closed and not self._unasked:
            self._stop()
            host.outbox.clear()
        for line in host.decoder.take_lines():
            self._obey(*command_in(line))
        if self._started and self._unasked and now_ns >= self._screen_due_ns:
            self._screen_due_ns = now_ns + _SCREEN_INTERVAL_NS
            self._note("screen", *self._screen_px())

    def on_reading(self, reading: Reading, frame: "Frame | None") -> None:
        self._captured_ns = reading.captured_ns
        if self._with_events:
            self._report_events(reading)
        if not self._started:
            return
        interval_ns = 1_000_000_000 // self._device.settings["text_rate_hz"]
        # The allowance keeps a camera's jitter from halving the rate.
        if reading.captured_ns < self._due_ns - interval_ns // 4:
            return
        self._due_ns = max(self._due_ns + interval_ns, reading.captured_ns + interval_ns // 2)
        gaze = f"{round(reading.x)},{round(reading.y)}" if reading.state == TRACKING else ","
        time_ms, state = reading.captured_ns // 1_000_000, STATE_NAMES[reading.state]
        self._host.write(f"{time_ms},{state},{gaze},{reading.confidence:.2f}\r\n".encode())

    def _obey(self, command: bytes, numbers: "list[int]") -> None:
        if command == b"start":
            self._started, self._with_events = True, self._with_events or self._unasked
            self._host.write(HEADER)
        elif command == b"stop":
            self._stop()
        elif command == b"screen":
            self._note("screen", *self._screen_px())
        elif command == b"events":
            self._with_events = True
        elif command == b"recenter":
            self._note("recenter", self._recenter(numbers))
        elif command:
            self._host.write(HELP)

    def _stop(self) -> None:
        self._started = self._with_events = False
        self._detector = None

    def _note(self, *fields: object) -> None:
        """Unlike a gaze line, it is not soon replaced, so it may wait for a slow link."""
        self._host.write(("# " + ",".join(map(str, fields)) + "\r\n").encode(), HEARTBEAT_TIMEOUT_NS)

    def _screen_px(self) -> "tuple[int, int]":
        model = self._device.trackers.current().model
        return (model.screen_width_px, model.screen_height_px) if model else (0, 0)

    def _recenter(self, numbers: "list[int]") -> str:
        width, height = self._screen_px()
        if not width:
            return "uncalibrated"
        place = numbers or [width // 2, height // 2]
        if len(place) != 2 or place[0] > width or place[1] > height:
            return "off_screen"
        corrections = self._device.corrections
        return OUTCOME_NAMES[
            corrections.confirm(place[0], place[1], self._captured_ns, _RECENTER_LOOK_NS, True)
        ]

    def _report_events(self, reading: Reading) -> None:
        screen_px = self._screen_px()
        if not screen_px[0]:
            return
        if not self._detector or screen_px != self._detector_px:
            self._detector, self._detector_px = EventDetector(*screen_px), screen_px
            self._zero_ns = reading.captured_ns
        time_s, zero_ms = (reading.captured_ns - self._zero_ns) / 1e9, self._zero_ns // 1_000_000
        for event in self._detector.update(time_s, reading.state, reading.raw_x, reading.raw_y):
            place = "," if event.kind == BLINKING else f"{round(event.x)},{round(event.y)}"
            times_ms = zero_ms + round(1000 * event.start_s), zero_ms + round(1000 * event.end_s)
            self._note(KIND_NAMES[event.kind], times_ms[0], times_ms[1], place)
