"""The gaze and events that a device streams, in order and on the host's clock."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gazelet.errors import GazeletError
from gazelet.link.connection import Connection
from gazelet.records.events import Event, Marker
from gazelet.records.preview import Preview
from gazelet.records.sample import DISCONNECTED, Sample
from gazelet_firmware.formats.reading import STATE_NAMES, Reading
from gazelet_firmware.protocol import messages
from gazelet_firmware.protocol.codec import MessageError
from gazelet_firmware.protocol.messages import SEQUENCE_MASK, End, EventReport, Gaze, HeartbeatReply, Pull
from gazelet_firmware.tracking.event_detection import KIND_NAMES

Item = Sample | Event | Marker
Listener = Callable[[Item], None]

MAX_QUEUED = 4096
MAX_AGE_S = messages.MAX_GAZE_AGE_NS / 1e9
LOCKSTEP_TIMEOUT_S = 180.0  # an emulator's first frame waits for the compiler


class Capture(NamedTuple):
    sample: Sample
    observation: bytes  # empty unless asked for, and where no eye was found


class Publisher:
    """Listeners get one item at a time, whichever thread publishes it."""

    def __init__(self) -> None:
        self._listeners: list[Listener] = []
        self._publishing = threading.RLock()

    def listen(self, listener: Listener, wanted: bool) -> None:
        with self._publishing:
            self._listeners = [each for each in self._listeners if each != listener] + [listener] * wanted

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self.listen(listener, True)
        try:
            yield
        finally:
            self.listen(listener, False)

    def publish(self, item: Item) -> None:
        with self._publishing:
            for listener in self._listeners:
                listener(item)


class Feed(Publisher):
    """Drops duplicates, reordered messages, and live samples that were not read in time.

    Listeners get everything as it arrives, whether or not it is taken.
    """

    def __init__(self, connection: Connection, live: bool) -> None:
        super().__init__()
        self.latest: Sample | None = None
        self.preview: Preview | None = None
        self.fixation: Event | None = None  # that the latest sample is part of
        self.events: deque[Event] = deque(maxlen=MAX_QUEUED)
        self.dropped_count = 0
        self.ended = False
        self._connection = connection
        self._live = live
        self._queue: deque[Capture] = deque(maxlen=MAX_QUEUED)
        self._expected: int | None = None
        self._last_gaze_s = -math.inf
        self._newest: dict[str, tuple[int, ...]] = {}  # the stamps of what has no sequence number
        self._end_problem = ""
        self._taking = False
        self._reported_fixation: Event | None = None
        connection.listen(Gaze, self._on_gaze)
        connection.listen(EventReport, self._on_event)
        connection.listen(messages.Preview, self._on_preview)
        connection.listen(End, self._on_end)
        connection.listen(HeartbeatReply, self._on_heartbeat_reply)

    def absence(self) -> Sample:
        return Sample(time.perf_counter(), self.latest.sequence if self.latest else 0, DISCONNECTED)

    def note_absence(self) -> None:
        self.latest, self.fixation = self.absence(), None
        self.publish(self.latest)

    def restart(self, subscriptions: int, preview_px: int) -> None:
        """Nothing that was measured before this call is delivered after it."""
        with self._connection.changed:
            self._queue.clear()
            self._newest.clear()
            self._expected = self.preview = self.fixation = self._reported_fixation = None
            self._connection.subscribe(subscriptions, preview_px)

    def take(self, timeout_s: float, max_age_s: float) -> Capture | None:
        self._taking = True
        if not self._live:
            with self._connection.changed:
                self.fetch()
                return self._queue.popleft() if self._queue else None
        with self._connection.changed:
            arrived = self._connection.wait(lambda: self._drop_older(max_age_s), timeout_s)
            return self._queue.popleft() if arrived else None

    def fetch(self) -> None:
        """In lock-step, have the next frame taken unless one is waiting."""
        connection = self._connection
        with connection.changed:
            if not self._queue and not self.ended:
                connection.send(Pull(self._expected))
                reply_timeout_s = max(LOCKSTEP_TIMEOUT_S, connection.transport.reply_timeout_s)
                if not connection.wait(lambda: self._queue or self.ended, reply_timeout_s):
                    raise connection.silent(reply_timeout_s)
            if self._end_problem:
                raise GazeletError(self._end_problem)

    def _drop_older(self, max_age_s: float) -> bool:
        """Returns whether any samples are left."""
        oldest_s = time.perf_counter() - max_age_s
        while self._queue and self._queue[0].sample.time_s < oldest_s:
            self._queue.popleft()
            self.dropped_count += 1
        return bool(self._queue)

    def _time_s(self, captured_ns: int) -> float:
        return (captured_ns - self._connection.clock.offset_ns if self._live else captured_ns) / 1e9

    def _ahead(self, sequence: int) -> int:
        """How far this sequence number is past the expected one, allowing for wrap-around."""
        gap = 0 if self._expected is None else (sequence - self._expected) & SEQUENCE_MASK
        return gap if gap <= SEQUENCE_MASK // 2 else gap - SEQUENCE_MASK - 1

    def _is_new(self, sort: str, *stamps_ns: int) -> bool:
        if sort in self._newest and stamps_ns <= self._newest[sort]:
            return False
        self._newest[sort] = stamps_ns
        return True

    def _on_gaze(self, gaze: Gaze) -> None:
        _check_reading(gaze)
        gap = self._ahead(gaze.sequence)
        if gap < 0:
            return
        self.dropped_count += gap
        self._last_gaze_s = self._connection.heard_s
        self._expected = (gaze.sequence + 1) & SEQUENCE_MASK
        time_s = self._time_s(gaze.captured_ns)
        if self._live and self.latest:  # a better clock offset must not turn time back
            time_s = max(time_s, math.nextafter(self.latest.time_s, math.inf))
        self.latest = Sample.from_reading(gaze, time_s, gaze.sequence)
        if len(self._queue) == MAX_QUEUED:
            self.dropped_count += self._taking  # a reader of only the latest has lost nothing
        self._queue.append(Capture(self.latest, gaze.observation))
        self.fixation, self._reported_fixation = self._reported_fixation, None
        self.publish(self.latest)

    def _on_event(self, report: EventReport) -> None:
        if report.kind >= len(KIND_NAMES):  # from later firmware
            return
        if not self._is_new("event" if report.finished else "fixation", report.end_ns, report.start_ns):
            return
        times_s = self._time_s(report.start_ns), self._time_s(report.end_ns)
        places = report.x, report.y, report.start_x, report.start_y
        event = Event(KIND_NAMES[report.kind], *times_s, *places, finished=bool(report.finished))
        if event.finished:
            self.events.append(event)
        else:
            self._reported_fixation = event
        self.publish(event)

    def _on_preview(self, preview: messages.Preview) -> None:
        _check_reading(preview)
        _check_preview(preview)
        if self._is_new("preview", preview.captured_ns):
            self.preview = Preview.from_message(preview, self._time_s(preview.captured_ns))

    def _on_end(self, end: End) -> None:
        self.ended = True
        self._end_problem = end.problem

    def _on_heartbeat_reply(self, reply: HeartbeatReply) -> None:
        # The reply to a heartbeat sent before the last sample came may merely have been overtaken by it.
        restarted = self._ahead(reply.sequence) < 0 and self._connection.heartbeat_sent_s >= self._last_gaze_s
        if restarted:
            self._newest.clear()
        if restarted or not self._live:
            self._expected = reply.sequence


def _check_reading(reading: Reading) -> None:
    if reading.state >= len(STATE_NAMES):
        raise MessageError(f"There is no state {reading.state}.")
    reading.drifted = bool(reading.drifted)


def _check_preview(preview: messages.Preview) -> None:
    step, outline, windows = preview.step, preview.outline_count, preview.window_count
    pixel_count = step and (preview.frame_width // step) * (preview.frame_height // step)
    if not step or outline % 2 or windows % 8 or len(preview.body) != 4 * (outline + windows) + pixel_count:
        raise MessageError("A preview's sizes do not fit its body.")
