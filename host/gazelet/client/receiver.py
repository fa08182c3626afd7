"""Receives a device's samples, events and markers, and reconnects after a pulled cable."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from gazelet.errors import GazeletError
from gazelet.link.connection import Connection
from gazelet.link.feed import MAX_AGE_S, Capture, Feed, Listener
from gazelet.link.identity import identify
from gazelet.link.reconnection import RETRY_S, Reconnector, can_return
from gazelet.link.serial_port import SerialTransport
from gazelet.link.transport import DeviceLostError, Transport
from gazelet.records.events import Event, Marker, marker_text
from gazelet.records.preview import Preview
from gazelet.records.sample import DISCONNECTED, Sample
from gazelet_firmware.protocol import messages
from gazelet_firmware.protocol.messages import CALIBRATING, CORRECTIONS, EVENTS, GAZE, OBSERVATIONS, PREVIEW

CLOCK_EXCHANGES = 2


class Receiver:
    def __init__(self, transport: Transport, *, reconnect: bool = True) -> None:
        self.connection = Connection(transport)
        self._reconnects = reconnect and can_return(transport)
        self._reconnector: Reconnector | None = None
        self._subscriptions = self._preview_px = 0
        try:
            self.info = identify(self.connection)
            self._feed = Feed(self.connection, self.info.live)
            if self.info.live:
                self._set_clock()
                self.connection.keep_alive()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        (self._reconnector or self.connection).close()

    @property
    def local(self) -> bool:
        """Whether the device loop runs in this process, where it stores nothing."""
        return not isinstance(self.connection.transport, SerialTransport)

    @property
    def problem(self) -> str:
        """Why the device is tracking no frames. Empty when all is well."""
        if self._reconnector and (loss := self._reconnector.loss):
            return f"{loss} Waiting for it to come back."
        return self.connection.heartbeat_reply.problem

    @property
    def dropped_count(self) -> int:
        """Samples that were lost on the way, or had gone stale before they were read."""
        return self._feed.dropped_count

    @property
    def damaged_count(self) -> int:
        """Corrupt or truncated packets from the device."""
        return self.connection.decoder.damaged_count

    @property
    def preview(self) -> Preview | None:
        """The newest, once `stream` has asked for them."""
        return self._feed.preview

    @property
    def fixation(self) -> Event | None:
        """The one that the latest sample is part of, so far."""
        fixation = self._feed.fixation
        return fixation if fixation and self.now_s() - fixation.end_s < MAX_AGE_S else None

    def samples(self, max_age_s: float = MAX_AGE_S) -> Iterator[Sample]:
        """One a frame until the source ends. A live sample older than `max_age_s` is dropped."""
        return (capture.sample for capture in self.captures(max_age_s))

    def captures(self, max_age_s: float = MAX_AGE_S) -> Iterator[Capture]:
        last_absence = None
        while True:
            try:
                if not (capture := self.read(max_age_s=max_age_s)):
                    return
            except DeviceLostError:
                if not self._reconnector:
                    raise
                sample = self._feed.latest
                if sample is last_absence or not sample or sample.state != DISCONNECTED:
                    time.sleep(RETRY_S / 5)
                    continue
                capture = Capture(last_absence := sample, b"")
            yield capture

    def read(self, timeout_s: float = math.inf, max_age_s: float = MAX_AGE_S) -> Capture | None:
        """None after the timeout or the source's end. In lock-step the timeout does not apply.

        Raises DeviceLostError for as long as the device is away.
        """
        self._start()
        if self._reconnector and (loss := self._reconnector.loss):
            raise DeviceLostError(str(loss))
        return self._feed.take(timeout_s, max_age_s)

    def latest(self) -> Sample:
        """The newest sample, at once: `disconnected` if none is fresh. In lock-step, the next one."""
        if not self.info.live:
            capture = self.read()
            return capture.sample if capture else Sample(self.now_s(), 0, DISCONNECTED)
        self._start()
        try:
            self.connection.wait(lambda: False, 0)
        except DeviceLostError:
            if not self._reconnector:
                raise
            return self._feed.absence()
        sample = self._feed.latest
        return sample if sample and time.perf_counter() - sample.time_s <= MAX_AGE_S else self._feed.absence()

    def events(self) -> Iterator[Event]:
        """Each as it finishes. This uses up the samples: for both, call `take_events` after each sample."""
        for _ in self.captures():
            yield from self.take_events()

    def take_events(self) -> list[Event]:
        """Those that have finished since the last call, at once."""
        self._start()
        return [self._feed.events.popleft() for _ in range(len(self._feed.events))]

    def mark(self, text: str, time_s: float | None = None) -> Marker:
        """Notes a moment on the samples' clock, by default this one, for logs and listeners."""
        if time_s is not None and not math.isfinite(time_s):
            raise GazeletError(f"The marker's time is {time_s}. Give seconds on the clock of `now_s`.")
        marker = Marker(self.now_s() if time_s is None else time_s, marker_text(text))
        self._feed.publish(marker)
        return marker

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        """Calls it from another thread with each sample, event and marker. It must not wait."""
        with self._feed.listening(listener):
            self._start()
            yield

    def now_s(self) -> float:
        """On the samples' clock. In lock-step that is the time of the last frame."""
        if self.info.live:
            return time.perf_counter()
        if not self._feed.latest:
            self._start()
            self._feed.fetch()
        return self._feed.latest.time_s if self._feed.latest else 0.0

    def stream(
        self,
        *,
        observations: bool = False,
        preview_px: int = 0,
        calibrating: bool = False,
        events: bool = True,
    ) -> None:
        """Restarts the gaze stream with these extras. While `calibrating`, the device's pointer is off."""
        if not 0 <= preview_px <= messages.MAX_PREVIEW_PX:
            raise GazeletError(f"A preview is at most {messages.MAX_PREVIEW_PX} px, not {preview_px}.")
        flags = OBSERVATIONS * observations | PREVIEW * bool(preview_px) | CALIBRATING * calibrating
        self._subscriptions, self._preview_px = GAZE | CORRECTIONS | EVENTS * events | flags, preview_px
        if self._reconnects and self.info.live and not self._reconnector:
            self._reconnector = Reconnector(self.connection, self._restore, self._feed.note_absence)
        self._restart()

    def _set_clock(self) -> None:
        for _ in range(CLOCK_EXCHANGES):
            self.connection.subscribe(0)

    def _restore(self) -> None:
        self.info = identify(self.connection)
        self._set_clock()
        self._resume()

    def _resume(self) -> None:
        """Restores the subscriptions after a reconnection, since the device may have restarted."""
        self._restart()

    def _start(self) -> None:
        if not self._subscriptions:
            self.stream()

    def _restart(self, extra_flags: int = 0) -> None:
        self._feed.restart(self._subscriptions | extra_flags, self._preview_px)
