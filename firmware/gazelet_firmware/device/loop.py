"""The device loop. A Pi, a webcam, a file and the simulator differ only in the camera and link they pass.

It waits for the camera and never for the host. No exception from a camera, link, store or service
stops it.
"""

from ..formats.reading import Reading
from ..imaging.frame import Frame
from ..protocol.messages import MAX_GAZE_AGE_NS, SEQUENCE_MASK, End
from .event_stream import EventStream
from .frozen_camera import FrozenCameraDetector
from .host_link import explain
from .interfaces import Camera, Clock, Link, Store
from .requests import Requests
from .state import DeviceState
from .streams import Streams
from .text_mode import TextMode

IDLE_WAIT_S = 0.02
SENDING_WAIT_S = 0.001
SENDING_TIMEOUT_NS = 50_000_000
CAMERA_RETRY_NS = 500_000_000
LOST_READING_INTERVAL_NS = 500_000_000
SILENT_CAMERA_NS = 3_000_000_000
STAMP_SLACK_NS = 100_000_000


class Device(DeviceState):
    def __init__(self, camera: Camera, link: Link, store: Store, clock: Clock) -> None:
        super().__init__(camera, link, store, clock)
        self._link = link
        self._frozen_camera = FrozenCameraDetector()
        self._captured_ns: int | None = None
        self._frame_ns = self._published_ns = self._retry_ns = clock.now_ns()
        # Events go before their frame's gaze, at which a lock-step host stops reading.
        streams = EventStream(self), Streams(self), TextMode(self, self.host)
        for service in (Requests(self), self.uploads, self.trackers, self.corrections) + streams:
            self.add(service)

    def run(self) -> None:
        while self.running:
            self.step()

    def step(self) -> None:
        """One turn: answer the host, then track at most one frame."""
        self.host.serve()
        now_ns = self.clock.now_ns()
        self._notify_services("on_step", now_ns)
        outbox = self.host.outbox
        sending = outbox.busy() and outbox.blocked_ns(now_ns) < SENDING_TIMEOUT_NS
        wait_s = SENDING_WAIT_S if sending else IDLE_WAIT_S
        if self.camera.live:
            self._step_live(now_ns, wait_s)
        elif self.pulled:
            self.pulled = False
            self._step_pulled()
        else:
            self._link.wait(wait_s)

    def _step_pulled(self) -> None:
        try:
            frame = self.camera.read(IDLE_WAIT_S)
            reading = self._track(frame) if frame else None
        except Exception as error:
            self.host.stream(End(explain(error)))
            return
        if reading:
            self._publish(reading, frame)
        else:
            self.host.stream(End(""))

    def _step_live(self, now_ns: int, wait_s: float) -> None:
        if now_ns < self._retry_ns:
            self._link.wait(wait_s)
        else:
            try:
                self._track_newest(wait_s)
            except Exception as error:
                self._fail(explain(error))
                self._retry_ns = self.clock.now_ns() + CAMERA_RETRY_NS
        now_ns = self.clock.now_ns()
        if now_ns - self._published_ns >= LOST_READING_INTERVAL_NS:
            if not self.problem and now_ns - self._frame_ns >= SILENT_CAMERA_NS:
                self._fail("The camera has stopped giving new frames. Check its cable.")
            self._captured_ns = now_ns
            self._publish(Reading(now_ns), None)

    def _track_newest(self, wait_s: float) -> None:
        frame = self.camera.read(wait_s)
        if frame is None or (self._captured_ns is not None and frame.captured_ns <= self._captured_ns):
            return
        if self._frozen_camera.repeats(frame):
            return
        reading = self._track(frame)
        self._frozen_camera.note(frame, reading)
        now_ns = self.clock.now_ns()
        # Times must increase, so one timestamp from the future would block every later frame.
        if not -STAMP_SLACK_NS <= now_ns - frame.captured_ns <= MAX_GAZE_AGE_NS:
            return
        self._frame_ns = now_ns
        self.problem = ""
        self._captured_ns = frame.captured_ns
        self._publish(reading, frame)

    def _track(self, frame: Frame) -> Reading:
        tracker = self.trackers.current()
        if self.camera.stills or self.problem:
            tracker.reset()
        return tracker.process(frame)

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.report(problem)

    def _publish(self, reading: Reading, frame: "Frame | None") -> None:
        self._notify_services("on_reading", reading, frame)
        self.sequence = (self.sequence + 1) & SEQUENCE_MASK
        self._published_ns = self.clock.now_ns()

    def _notify_services(self, event: str, *arguments: object) -> None:
        for service in self.services:
            try:
                getattr(service, event)(*arguments)
            except Exception as error:
                self.report(f"{type(service).__name__} failed: {explain(error)}")
