"""Gaze as lines of text, for a serial terminal or a microcontroller.

Unknown lines get no answer: a terminal that echoes would otherwise keep the device talking to itself.
"""

from ..formats.reading import STATE_NAMES, TRACKING, Reading
from ..imaging.frame import Frame
from ..protocol.messages import HEARTBEAT_TIMEOUT_NS
from .interfaces import Service
from .state import DeviceState

HELP = b"# gazelet: type start or stop\r\n"
HEADER = b"# time_ms,state,x,y,confidence\r\n"


class TextMode(Service):
    capabilities = ("text",)

    def __init__(self, device: DeviceState) -> None:
        self._device = device
        self._started = False
        self._packet_count = 0
        self._due_ns = 0

    def on_step(self, now_ns: int) -> None:
        host = self._device.host
        if host.packet_count != self._packet_count:  # a program has taken over the port
            self._packet_count = host.packet_count
            self._started = False
        if self._started and host.outbox.blocked_ns(now_ns) > HEARTBEAT_TIMEOUT_NS:  # the terminal has closed
            self._started = False
            host.outbox.clear()
        for line in host.decoder.take_lines():
            word = line.strip().lower()
            if word == b"start":
                self._started = True
                host.write(HEADER)
            elif word == b"stop":
                self._started = False
            elif word in (b"help", b"?"):
                host.write(HELP)

    def on_reading(self, reading: Reading, frame: "Frame | None") -> None:
        if not self._started:
            return
        interval_ns = 1_000_000_000 // self._device.settings["text_rate_hz"]
        # The allowance keeps a camera's jitter from halving the rate.
        if reading.captured_ns < self._due_ns - interval_ns // 4:
            return
        self._due_ns = max(self._due_ns + interval_ns, reading.captured_ns + interval_ns // 2)
        gaze = f"{round(reading.x)},{round(reading.y)}" if reading.state == TRACKING else ","
        time_ms, state = reading.captured_ns // 1_000_000, STATE_NAMES[reading.state]
        self._device.host.write(f"{time_ms},{state},{gaze},{reading.confidence:.2f}\r\n".encode())
