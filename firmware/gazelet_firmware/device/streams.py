"""Streams gaze and previews to a host that subscribes to them."""

import struct

from ..formats.reading import Reading
from ..imaging.frame import Frame
from ..protocol.messages import GAZE, MAX_PREVIEW_PX, OBSERVATIONS, PREVIEW, Gaze, Preview
from .interfaces import Service
from .state import DeviceState

PREVIEW_INTERVAL_NS = 60_000_000
_GAZE_FIELDS = Gaze.LAYOUT.names[1:-1]
_PREVIEW_FIELDS = Preview.LAYOUT.names[1 : Preview.LAYOUT.names.index("frame_width")]


class Streams(Service):
    capabilities = ("gaze", "observations", "preview")

    def __init__(self, device: DeviceState) -> None:
        self._device = device
        self._preview_ns: int | None = None

    def on_reading(self, reading: Reading, frame: "Frame | None") -> None:
        device, host = self._device, self._device.host
        # In lock-step the host stops reading at the gaze, so the frame's preview goes first.
        if frame and not device.camera.live:
            self._offer_preview(reading, frame)
        if host.subscribed(GAZE):
            values = [device.sequence] + [getattr(reading, name) for name in _GAZE_FIELDS]
            observed = frame and host.subscribed(OBSERVATIONS)
            host.stream(Gaze(*(values + [device.trackers.current().observation() if observed else b""])))
        if frame and device.camera.live and not host.outbox.busy():
            self._offer_preview(reading, frame)

    def _offer_preview(self, reading: Reading, frame: Frame) -> None:
        host = self._device.host
        if not host.subscribed(PREVIEW):
            return
        if self._preview_ns is None or not 0 <= frame.captured_ns - self._preview_ns < PREVIEW_INTERVAL_NS:
            self._preview_ns = frame.captured_ns
            host.stream(_preview(self._device.sequence, reading, frame, host.heartbeat.preview_px))


def _preview(sequence: int, reading: Reading, frame: Frame, side_px: int) -> Preview:
    from ..kernels.filters import shrink  # imported late, since on CPython it loads numba

    side_px = min(max(side_px, 16), MAX_PREVIEW_PX)
    step = (max(frame.width, frame.height) + side_px - 1) // side_px
    width, height = frame.width // step, frame.height // step
    pixels = bytearray(width * height)
    frame.ensure_grey(0, 0, frame.width, frame.height)
    shrink(frame.pixels, frame.stride, step, pixels, width, height)
    corners = reading.outline + reading.windows
    body = struct.pack(f"<{len(corners)}f", *corners) + bytes(pixels)
    values = [sequence] + [getattr(reading, name) for name in _PREVIEW_FIELDS]
    return Preview(
        *(values + [frame.width, frame.height, step, len(reading.outline), len(reading.windows), body])
    )
