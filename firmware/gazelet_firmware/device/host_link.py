"""The device's end of the protocol: requests in, replies and streams out."""

from ..protocol import framing
from ..protocol.messages import HEARTBEAT_TIMEOUT_NS, ErrorReply, Heartbeat
from .outbox import Outbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..protocol.codec import Message
    from .interfaces import Clock, Handlers, Link

STREAM_TIMEOUT_NS = 100_000_000
PARTIAL_PACKET_TIMEOUT_NS = 1_000_000_000
NO_SPACE = 28  # ENOSPC, which MicroPython's errno lacks


class HostLink:
    """Subscriptions expire when heartbeats stop, unless the device is in lock-step."""

    def __init__(self, link: "Link", clock: "Clock", live: bool, report: "Callable[[str], None]") -> None:
        self.decoder = framing.Decoder(framing.TO_DEVICE)
        self.outbox = Outbox(link)
        self.heartbeat = Heartbeat(0, 0, 0)
        self.packet_count = 0
        self._link = link
        self._clock = clock
        self._live = live
        self._report = report
        self._held = b""
        self._routes: dict[int, tuple[type[Message], Callable[[Any], Message | None]]] = {}
        self._heartbeat_ns = self._received_ns = clock.now_ns()

    def route(self, handlers: "Handlers") -> None:
        for message_class, handler in handlers.items():
            if message_class.KIND in self._routes:
                raise ValueError(f"Two services handle the message kind {message_class.KIND}.")
            self._routes[message_class.KIND] = (message_class, handler)

    def subscribed(self, flag: int) -> bool:
        return bool(self.heartbeat.subscriptions & flag)

    def note(self, heartbeat: Heartbeat) -> None:
        self.heartbeat = heartbeat
        self._heartbeat_ns = self._clock.now_ns()

    def stream(self, message: "Message") -> None:
        """Dropped if the link cannot start sending it within STREAM_TIMEOUT_NS."""
        self.write(_packet(message, self.heartbeat.tag))

    def stream_with_next(self, message: "Message") -> None:
        """Batched with the next write. A separate one would wake the host, and delay the gaze behind it."""
        self._held += _packet(message, self.heartbeat.tag)

    def write(self, content: bytes, timeout_ns: int = STREAM_TIMEOUT_NS) -> None:
        now_ns = self._clock.now_ns()
        content, self._held = self._held + content, b""
        self.outbox.put(content, now_ns + timeout_ns if self._live else None)
        self.outbox.flush(now_ns)

    def serve(self) -> None:
        """Answer what has arrived, and send what is waiting."""
        if self._held:
            self.write(b"")
        now_ns = self._clock.now_ns()
        try:
            chunk = self._link.read()
        except OSError:
            chunk = b""
            self._expire()
        if chunk:
            self._received_ns = now_ns
            for packet in self.decoder.feed(chunk):
                self.packet_count += 1
                reply = self._answer(packet)
                if reply:
                    self.write(_packet(reply, packet.request_id), HEARTBEAT_TIMEOUT_NS)
        elif self._live and now_ns - self._received_ns > PARTIAL_PACKET_TIMEOUT_NS:
            self.decoder.abandon()
        if self._live and self.heartbeat.subscriptions and now_ns - self._heartbeat_ns > HEARTBEAT_TIMEOUT_NS:
            self._expire()
        self.outbox.flush(now_ns)

    def _expire(self) -> None:
        self.heartbeat = Heartbeat(0, 0, 0)
        self.outbox.clear()

    def _answer(self, packet: framing.Packet) -> "Message | None":
        if packet.version != framing.PROTOCOL_VERSION:
            return ErrorReply(f"The device speaks protocol {framing.PROTOCOL_VERSION}, not {packet.version}.")
        if packet.kind not in self._routes:
            return ErrorReply(
                f"This device does not know the message kind {packet.kind}. Update its firmware."
            )
        message_class, handler = self._routes[packet.kind]
        try:
            return handler(message_class.unpack(packet.payload))
        except ValueError as error:
            return ErrorReply(str(error))
        except Exception as error:
            problem = f"The device failed at {message_class.__name__}: {explain(error)}"
            if isinstance(error, OSError) and error.errno == NO_SPACE:
                problem = "No space left in the device's store. To make room, flash its card again."
            self._report(problem)
            return ErrorReply(problem)


def _packet(message: "Message", request_id: int) -> bytes:
    return framing.encode(framing.TO_HOST, message.KIND, request_id, message.pack())


def explain(error: Exception) -> str:
    return str(error) or type(error).__name__
