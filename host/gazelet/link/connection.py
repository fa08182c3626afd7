"""Requests, replies, heartbeats and streams over a transport."""

import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from gazelet.errors import GazeletError
from gazelet.link.clock_offset import ClockOffset
from gazelet.link.transport import DeviceLostError, Transport
from gazelet_firmware.protocol import framing
from gazelet_firmware.protocol.codec import Message, MessageError
from gazelet_firmware.protocol.messages import ErrorReply, Heartbeat, HeartbeatReply

AnyMessage = TypeVar("AnyMessage", bound=Message)

READ_S = 0.05
REPEAT_S = 1.0
HEARTBEAT_S = 0.5
MAX_UNANSWERED_HEARTBEATS = 64


class Connection:
    """Until `keep_alive` starts a reading thread, the thread that waits also reads.

    A lock-step device never gets that thread, so its behaviour is deterministic.
    Listeners run with `changed` held, and must not wait.
    """

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.decoder = framing.Decoder(framing.TO_HOST)
        self.clock = ClockOffset()
        self.changed = threading.Condition()
        self.heartbeat_reply = HeartbeatReply(0, 0, 0, 0, "")
        self.heard_s = self.heartbeat_sent_s = time.perf_counter()
        # A random start tells our replies from those left in the port for an earlier program.
        self._last_id = int.from_bytes(os.urandom(2))
        self._heartbeat = Heartbeat(0, 0, 0)
        self._standing_flags = 0
        self._heartbeats_sent_ns: dict[int, int] = {}
        self._replies: dict[int, framing.Packet | None] = {}
        self._listeners: dict[int, tuple[type[Message], Callable[[Any], None]]] = {}
        self._writing = threading.RLock()
        self._thread: threading.Thread | None = None
        self._failure: Exception | None = None
        self._closed = False
        self._patient_ids: set[int] = set()  # of requests that may keep the device silent for long
        self._stalled = False  # over one of those. It reads nothing, so more packets would fill the port

    def listen(self, message_class: type[AnyMessage], listener: Callable[[AnyMessage], None]) -> None:
        """For a streamed message or HeartbeatReply. The listener raises MessageError at invalid values."""
        self._listeners[message_class.KIND] = (message_class, listener)

    def send(self, message: Message, request_id: int = 0) -> None:
        packet = framing.encode(framing.TO_DEVICE, message.KIND, request_id, message.pack())
        with self._writing:
            if self._failure:
                raise self._failure
            if isinstance(message, Heartbeat):
                self._heartbeats_sent_ns.setdefault(request_id, time.perf_counter_ns())
                if len(self._heartbeats_sent_ns) > MAX_UNANSWERED_HEARTBEATS:
                    del self._heartbeats_sent_ns[next(iter(self._heartbeats_sent_ns))]
            try:
                self.transport.write(packet)
            except OSError as error:
                raise self._lost(error) from error

    def request(
        self, message: Message, reply_class: type[AnyMessage], timeout_s: float | None = None
    ) -> AnyMessage:
        """Repeats the request until it is answered. A refusal raises GazeletError with its reason."""
        timeout_s = self.transport.reply_timeout_s if timeout_s is None else timeout_s
        deadline_s = time.perf_counter() + timeout_s
        request_id = self._new_id()
        self._replies[request_id] = None
        if timeout_s > self.transport.reply_timeout_s:
            self._patient_ids.add(request_id)
        try:
            while (reply := self._replies[request_id]) is None:
                if time.perf_counter() > deadline_s:
                    raise self.silent(timeout_s)
                if not self._stalled:
                    self.send(message, request_id)
                self.wait(lambda: self._replies[request_id] is not None, min(REPEAT_S, timeout_s))
        finally:
            self._patient_ids.discard(request_id)
            with self.changed:
                del self._replies[request_id]
        return self._open(reply, reply_class)

    def subscribe(self, subscriptions: int, preview_px: int = 0) -> HeartbeatReply:
        """Streamed messages that were sent for earlier subscriptions are dropped from here on."""
        with self._writing:
            self._heartbeat = Heartbeat(subscriptions | self._standing_flags, self._new_id(), preview_px)
        return self.request(self._heartbeat, HeartbeatReply)

    def subscribe_also(self, flag: int, wanted: bool = True) -> None:
        """Sets or clears one flag that `subscribe` leaves alone. Running streams are not restarted."""
        with self._writing:
            self._standing_flags = self._standing_flags & ~flag | flag * wanted
            last = self._heartbeat
            self._heartbeat = Heartbeat(last.subscriptions & ~flag | flag * wanted, last.tag, last.preview_px)
        self.request(self._heartbeat, HeartbeatReply)

    def wait(self, ready: Callable[[], object], timeout_s: float = math.inf) -> bool:
        deadline_s = time.perf_counter() + timeout_s
        with self.changed:
            while not ready():
                if self._failure:
                    raise self._failure
                left_s = deadline_s - time.perf_counter()
                if left_s <= 0:
                    return False
                if self._thread:
                    self.changed.wait(min(left_s, HEARTBEAT_S))  # short, so that Ctrl-C works on Windows
                else:
                    self._receive(min(left_s, READ_S))
            return True

    def keep_alive(self) -> None:
        self._thread = threading.Thread(target=self._run, name="gazelet link", daemon=True)
        self._thread.start()

    def resume(self, reopen: Callable[[], Transport]) -> None:
        """Goes on over a new transport after a loss. Listeners and standing flags are kept."""
        self._fail(self.silent(0))
        if self._thread:
            self._thread.join()
        self.transport.close()  # first, or the system gives the device's port another name
        transport = reopen()
        with self.changed, self._writing:
            if self._closed:
                transport.close()
                raise GazeletError("The connection is closed.")
            self.transport, self._failure, self._heartbeat = transport, None, Heartbeat(0, 0, 0)
            self._stalled = False
            self.decoder.abandon()
            self._heartbeats_sent_ns.clear()
            self.keep_alive()

    def silent(self, duration_s: float) -> DeviceLostError:
        return DeviceLostError(
            f"{self.transport.name} has not answered for {duration_s:.0f} s. Unplug it and plug it in again."
        )

    def close(self) -> None:
        """Harmless when repeated."""
        if self._closed:
            return
        self._closed = True
        if self._thread:
            self._thread.join()
        if self._heartbeat.subscriptions:
            with suppress(GazeletError):
                self.send(Heartbeat(0, 0, 0))
        self._fail(GazeletError("The connection is closed. Connect again."))
        with self.changed:
            self.transport.close()

    def _run(self) -> None:
        beat_s = time.perf_counter()
        unanswered_s = 0.0
        try:
            while not (self._closed or self._failure):
                self._receive(READ_S)
                now_s = time.perf_counter()
                if now_s - beat_s >= HEARTBEAT_S:
                    # Counted in heartbeats, so that a pause of this process is not blamed on the device.
                    unanswered_s = unanswered_s + HEARTBEAT_S if self.heard_s < beat_s else 0.0
                    beat_s = now_s
                    if unanswered_s < self.transport.reply_timeout_s:
                        with self._writing:
                            self.send(self._heartbeat, self._new_id())
                    elif self._patient_ids:
                        self._stalled = True
                    else:
                        raise self.silent(unanswered_s)
        except Exception as error:
            self._fail(error)

    def _receive(self, timeout_s: float) -> None:
        try:
            chunk = self.transport.read(timeout_s)
        except OSError as error:
            raise self._lost(error) from error
        received_ns = time.perf_counter_ns()
        if packets := self.decoder.feed(chunk):
            with self.changed:
                self.heard_s, self._stalled = received_ns / 1e9, False
                for packet in packets:
                    self._dispatch(packet, received_ns)
                self.changed.notify_all()

    def _dispatch(self, packet: framing.Packet, received_ns: int) -> None:
        if packet.kind in self._listeners and packet.kind != HeartbeatReply.KIND:
            if packet.request_id == self._heartbeat.tag:
                message_class, listener = self._listeners[packet.kind]
                try:
                    listener(self._open(packet, message_class))
                except MessageError as error:
                    raise self._broken(error) from error
            return
        awaited = packet.request_id in self._replies
        if awaited:
            self._replies[packet.request_id] = packet
        sent_ns = self._heartbeats_sent_ns.pop(packet.request_id, None)
        if sent_ns is not None and (packet.kind == HeartbeatReply.KIND or not awaited):
            self.heartbeat_reply, self.heartbeat_sent_s = self._open(packet, HeartbeatReply), sent_ns / 1e9
            self.clock.add(sent_ns, self.heartbeat_reply.now_ns, received_ns)
            if HeartbeatReply.KIND in self._listeners:
                _, listener = self._listeners[HeartbeatReply.KIND]
                listener(self.heartbeat_reply)

    def _open(self, packet: framing.Packet, message_class: type[AnyMessage]) -> AnyMessage:
        name = self.transport.name
        if packet.version != framing.PROTOCOL_VERSION:
            raise GazeletError(
                f"{name} speaks protocol {packet.version} and this program {framing.PROTOCOL_VERSION}. "
                "Put the same release of gazelet on both."
            )
        try:
            if packet.kind == ErrorReply.KIND:
                raise GazeletError(ErrorReply.unpack(packet.payload).reason)
            if packet.kind != message_class.KIND:
                raise MessageError(f"Kind {packet.kind} came in place of {message_class.__name__}.")
            return message_class.unpack(packet.payload)
        except MessageError as error:
            raise self._broken(error) from error

    def _broken(self, error: MessageError) -> GazeletError:
        return GazeletError(f"{self.transport.name} broke the protocol: {error} Update its firmware.")

    def _new_id(self) -> int:
        with self._writing:
            self._last_id = self._last_id % 0xFFFF + 1
            return self._last_id

    def _lost(self, error: OSError) -> DeviceLostError:
        cause = f" ({error.strerror})" if error.strerror else ""  # pyserial's own message confuses users
        return DeviceLostError(f"The link to {self.transport.name} broke{cause}. Check the cable.")

    def _fail(self, error: Exception) -> None:
        with self.changed:
            self._failure = self._failure or error
            self.changed.notify_all()
