"""Lab Streaming Layer: a stream of gaze and one of markers."""

import platform
import time

from gazelet.errors import GazeletError
from gazelet.link.feed import Item
from gazelet.records.events import Marker
from gazelet.records.sample import Sample
from gazelet.screen import Screen

# Label, which is also the sample's field; type; unit.
CHANNELS = (
    ("x_px", "ScreenX", "pixels"),
    ("y_px", "ScreenY", "pixels"),
    ("confidence", "Confidence", "normalized"),
    ("raw_x_px", "ScreenX", "pixels"),
    ("raw_y_px", "ScreenY", "pixels"),
    ("drifted", "Drifted", "boolean"),
)


class LslOutput:
    def __init__(self, screen: Screen) -> None:
        """liblsl listens on every network interface, and has no setting against that."""
        try:
            import pylsl
        except (ImportError, RuntimeError) as error:
            raise GazeletError(f"LSL cannot be loaded ({error}). Run `pip install pylsl`.") from error
        # The same id lets a recorder pick the stream up again after a restart.
        source_id = f"gazelet-{platform.node()}"
        # Irregular, since a camera's rate follows the light and each sample has its own stamp.
        gaze = pylsl.StreamInfo("gazelet", "Gaze", len(CHANNELS), pylsl.IRREGULAR_RATE, "float32", source_id)
        channels = gaze.desc().append_child("channels")
        for label, kind, unit in CHANNELS:
            channel = channels.append_child("channel")
            for name, value in (("label", label), ("eye", "both"), ("type", kind), ("unit", unit)):
                channel.append_child_value(name, value)
        display = gaze.desc().append_child("display")
        display.append_child_value("resolution_x", str(screen.width_px))
        display.append_child_value("resolution_y", str(screen.height_px))
        markers = pylsl.StreamInfo(
            "gazelet-markers", "Markers", 1, pylsl.IRREGULAR_RATE, "string", f"{source_id}-markers"
        )
        self._gaze, self._markers = pylsl.StreamOutlet(gaze), pylsl.StreamOutlet(markers)
        self._clock = pylsl.local_clock

    def send(self, item: Item) -> None:
        if isinstance(item, Sample):
            values = [getattr(item, label) for label, _, _ in CHANNELS]
            self._gaze.push_sample(values, self._stamp(item.time_s))
        elif isinstance(item, Marker):
            self._markers.push_sample([item.text], self._stamp(item.time_s))

    def close(self) -> None:
        del self._gaze, self._markers

    def _stamp(self, time_s: float) -> float:
        return float(self._clock()) - time.perf_counter() + time_s
