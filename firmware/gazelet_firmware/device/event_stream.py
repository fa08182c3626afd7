"""Streams fixations, saccades and blinks to a host that subscribes to them."""

from ..formats.model import Model
from ..formats.reading import Reading
from ..imaging.frame import Frame
from ..protocol.messages import EVENTS, EventReport
from ..tracking.event_detection import Event, EventDetector
from .interfaces import Service
from .state import DeviceState


class EventStream(Service):
    capabilities = ("events",)

    def __init__(self, device: DeviceState) -> None:
        self._device = device
        self._model: Model | None = None
        self._detector: EventDetector | None = None
        self._zero_ns = 0

    def on_reading(self, reading: Reading, frame: "Frame | None") -> None:
        device = self._device
        wanted = device.host.subscribed(EVENTS) and not device.camera.stills
        model = device.trackers.current().model if wanted else None
        if model is not self._model:
            self._model, self._zero_ns = model, reading.captured_ns
            self._detector = EventDetector(model.screen_width_px, model.screen_height_px) if model else None
        detector = self._detector
        if not detector:
            return
        time_s = (reading.captured_ns - self._zero_ns) / 1e9
        for event in detector.update(time_s, reading.state, reading.raw_x, reading.raw_y):
            self._report(event, True)
        if detector.fixation and detector.fixation.end_s == time_s:
            self._report(detector.fixation, False)

    def _report(self, event: Event, finished: bool) -> None:
        start_ns, end_ns = self._zero_ns + int(event.start_s * 1e9), self._zero_ns + int(event.end_s * 1e9)
        positions = event.x, event.y, event.start_x, event.start_y
        self._device.host.stream_with_next(EventReport(event.kind, finished, start_ns, end_ns, *positions))
