"""A device as programs use it, whether it is plugged in or runs in this process."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from gazelet import shelf
from gazelet.errors import GazeletError
from gazelet.events import Event, Marker, marker_text
from gazelet.link.connection import Connection
from gazelet.link.feed import MAX_AGE_S, Capture, Feed, Listener
from gazelet.link.identity import identify
from gazelet.link.serial_port import SerialTransport
from gazelet.link.transport import DeviceLostError, Transport
from gazelet.logs.writer import LogWriter
from gazelet.preview import Preview
from gazelet.profile import Profile, load_profile, require_same_method
from gazelet.reconnection import RETRY_S, Reconnector, can_return
from gazelet.sample import DISCONNECTED, Sample
from gazelet.screen import Screen
from gazelet.sources.opening import Source, open_transport
from gazelet_firmware import messages
from gazelet_firmware.event_message import EVENTS
from gazelet_firmware.messages import CALIBRATING, GAZE, OBSERVATIONS, PREVIEW, TRIAL, Done

CLOCK_EXCHANGES = 2
INSTALL_PATIENCE_S = 180.0  # a new method may have to be compiled


class Client:
    def __init__(self, transport: Transport, *, reconnect: bool = True) -> None:
        self.connection = Connection(transport)
        self.profile: Profile | None = None  # in use, where this client supplied it
        self._trial_method, self._trial_eyes = "", "auto"
        self._reconnects = reconnect and can_return(transport)
        self._reconnector: Reconnector | None = None
        self._wishes = self._preview_px = 0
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
    def method(self) -> str:
        return self._trial_method or self.info.method

    @property
    def screen(self) -> Screen | None:
        """That gaze is measured on. None while there is no calibration."""
        if self.profile:
            return self.profile.screen
        return None if self._trial_method else self.info.screen

    @property
    def problem(self) -> str:
        """Why the device is tracking no frames. Empty when all is well."""
        if self._reconnector and (loss := self._reconnector.loss):
            return f"{loss} Waiting for it to come back."
        return self.connection.pulse.problem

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

    def require_gaze(self, method: str | None = None) -> Screen:
        """The calibrated screen. Raises GazeletError if there is none, or it is for another method."""
        if not self.screen:
            raise GazeletError(
                self.info.model_problem
                or f"There is no calibration for {self.connection.transport.name}. "
                "Run `gazelet calibrate`, or give --profile."
            )
        require_same_method(self.method, method)
        return self.screen

    def samples(self, max_age_s: float = MAX_AGE_S) -> Iterator[Sample]:
        """One a frame until the source ends. A live sample older than `max_age_s` is dropped."""
        return (capture.sample for capture in self.captures(max_age_s))

    def captures(self, max_age_s: float = MAX_AGE_S) -> Iterator[Capture]:
        told = None
        while True:
            try:
                if not (capture := self.read(max_age_s=max_age_s)):
                    return
            except DeviceLostError:
                if not self._reconnector:
                    raise
                sample = self._feed.latest
                if sample is told or not sample or sample.state != DISCONNECTED:
                    time.sleep(RETRY_S / 5)
                    continue
                capture = Capture(told := sample, b"")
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
        self._feed.listen(listener, True)
        try:
            self._start()
            yield
        finally:
            self._feed.listen(listener, False)

    @contextmanager
    def log(
        self, path: str | Path, screen: Screen | None = None, distance_mm: float | None = None
    ) -> Iterator[LogWriter]:
        """Writes each sample and marker to a new gaze log, whether or not the samples are read."""
        profile = self.known_profile()
        screen = screen or (profile.screen if profile else self.require_gaze())
        writer = LogWriter(Path(path), screen, profile, distance_mm, live=self.info.live)
        with closing(writer), self.listening(writer.send):
            yield writer

    def now_s(self) -> float:
        """On the samples' clock. In lock-step that is the time of the last frame."""
        if self.info.live:
            return time.perf_counter()
        if not self._feed.latest:
            self._start()
            self._feed.fetch()
        return self._feed.latest.time_s if self._feed.latest else 0.0

    def stream(self, *, observations: bool = False, preview_px: int = 0, calibrating: bool = False) -> None:
        """Start afresh, with these beside the gaze. While `calibrating`, the device's pointer keeps still."""
        if not 0 <= preview_px <= messages.MAX_PREVIEW_PX:
            raise GazeletError(f"A preview is at most {messages.MAX_PREVIEW_PX} px, not {preview_px}.")
        wishes = OBSERVATIONS * observations | PREVIEW * bool(preview_px) | CALIBRATING * calibrating
        self._wishes, self._preview_px = GAZE | EVENTS | wishes, preview_px
        if self._reconnects and self.info.live and not self._reconnector:
            self._reconnector = Reconnector(self.connection, self._restore, self._feed.note_absence)
        self._restart()

    def show_target(self, x: float, y: float) -> None:
        """Tell a simulated person where to look, as fractions of the screen. A real one needs no telling."""
        self.connection.send(messages.Target(x, y))

    def configure(self, **changes: Any) -> dict[str, Any]:
        """Change settings, which the device stores. Returns them all."""
        return self.connection.request(messages.Configure(changes), messages.Configuration).values

    def try_method(self, method: str, eyes: str = "auto") -> None:
        """Measure eyes with no model, until `end_trial` or the connection's end."""
        self._try(method, eyes, None)

    def try_profile(self, profile: Profile) -> None:
        """Track with this profile until `end_trial` or the connection's end. The stored one is kept."""
        self._try(profile.method, profile.eyes, profile)

    def end_trial(self) -> None:
        self._use("", None)

    def install(self, profile: Profile) -> None:
        """Store the profile's model on the device, in place of the old one."""
        self.upload("model", profile.model)
        self.configure(eyes=profile.eyes)
        self.info = identify(self.connection)
        self._use("", profile)

    def upload(self, purpose: str, content: bytes, progress: Callable[[int], None] | None = None) -> None:
        """`progress` is given the count of bytes sent."""
        request = self.connection.request
        request(messages.UploadBegin(len(content), hashlib.sha256(content).digest(), purpose), Done)
        for offset in range(0, len(content), messages.CHUNK_BYTES):
            chunk = content[offset : offset + messages.CHUNK_BYTES]
            request(messages.UploadChunk(offset, chunk), Done)
            if progress:
                progress(offset + len(chunk))
        request(messages.UploadCommit(), Done, INSTALL_PATIENCE_S)

    def profile_path(self, profile: str | Path | None = None) -> Path:
        """A simulated person has a profile of their own, and never touches the current one."""
        if profile is None and self.info.simulated_screen:
            return shelf.path_of(self.info.camera["name"])
        return shelf.locate(profile)

    def stored_path(self) -> Path | None:
        """The shelved profile whose model the device stores, if this computer has it."""
        for path in (self.profile_path(), *map(shelf.path_of, shelf.names())) if self.info.model_id else ():
            with suppress(GazeletError):
                if messages.model_id(load_profile(path).model) == self.info.model_id:
                    return path
        return None

    def known_profile(self) -> Profile | None:
        """The one in use, if this client supplied it or this computer has it."""
        if self.profile or self._trial_method:
            return self.profile
        return load_profile(path) if (path := self.stored_path()) else None

    def _try(self, method: str, eyes: str, profile: Profile | None) -> None:
        try:
            self._ready_trial(method, eyes, profile)
        except DeviceLostError:  # it is readied when the device is back
            self._trial_method, self._trial_eyes, self.profile = method, eyes, profile
            raise
        self._trial_eyes = eyes
        self._use(method, profile)

    def _ready_trial(self, method: str, eyes: str, profile: Profile | None) -> None:
        self.connection.request(messages.Trial({"method": method, "eyes": eyes}), Done, INSTALL_PATIENCE_S)
        if profile:
            self.upload("trial", profile.model)

    def _set_clock(self) -> None:
        for _ in range(CLOCK_EXCHANGES):
            self.connection.wish(0)

    def _restore(self) -> None:
        self.info = identify(self.connection)
        self._set_clock()
        if self._trial_method:
            self._ready_trial(self._trial_method, self._trial_eyes, self.profile)
        self._restart()

    def _use(self, trial_method: str, profile: Profile | None) -> None:
        self._trial_method, self.profile = trial_method, profile
        self._restart()

    def _start(self) -> None:
        if not self._wishes:
            self.stream()

    def _restart(self) -> None:
        self._feed.restart(self._wishes | TRIAL * bool(self._trial_method), self._preview_px)


def connect(
    source: Source = None,
    *,
    profile: str | Path | Profile | None = None,
    method: str | None = None,
    lockstep: bool = False,
    stills: bool = False,
    reconnect: bool = True,
) -> Client:
    """Open the plugged-in device, or a port, `webcam[:N]`, `sim[:SEED]`, a video, recording or folder.

    Without `profile`, a device uses the one it stores and any other source the current one.
    A `method` with no `profile` measures the eyes and gives no gaze.
    `lockstep` runs the simulator as fast as it is read. `stills` says that the pictures are unrelated.
    Without `reconnect`, a pulled cable ends the stream with DeviceLostError.
    """
    if isinstance(profile, str | Path):
        profile = load_profile(shelf.locate(profile))
    if profile:
        require_same_method(profile.method, method)
    client = Client(open_transport(source, lockstep=lockstep, stills=stills), reconnect=reconnect)
    try:
        if not profile and not method and client.local and client.profile_path().exists():
            profile = load_profile(client.profile_path())
        if profile:
            client.try_profile(profile)
        elif method:
            client.try_method(method)
    except BaseException:
        client.close()
        raise
    return client
