"""The status LED's blink patterns. Each character lasts one BEAT_NS, and # is lit."""

from ..formats.reading import BLINK, OTHER_CAMERA, TRACKING
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..formats.reading import Reading
    from ..imaging.frame import Frame
    from .pointer_service import PointerService
    from .state import DeviceState

# No pattern flashes more than three times a second, the accepted limit for photosensitive people.
BEAT_NS = 170_000_000
FAULT = "#.#.#......."
CALIBRATE = "#.#........."
PAUSED = "#..........."
SEARCHING = "######......"
SPECIAL_CLICK = "##."
READY = "#"


class StatusLed(Service):
    def __init__(
        self, device: "DeviceState", pointing: "PointerService", switch: "Callable[[bool], None]"
    ) -> None:
        self._device = device
        self._pointing = pointing
        self._switch = switch
        self._sees_eyes = self._needs_calibration = False
        self._lit: bool | None = None

    def on_reading(self, reading: "Reading", frame: "Frame | None") -> None:
        self._sees_eyes = reading.state in (TRACKING, BLINK)
        self._needs_calibration = reading.drifted or reading.state == OTHER_CAMERA

    def on_step(self, now_ns: int) -> None:
        pattern = self._pattern()
        lit = pattern[now_ns // BEAT_NS % len(pattern)] == "#"
        if lit != self._lit:
            self._lit = lit
            self._switch(lit)

    def _pattern(self) -> str:
        pointer = self._pointing.pointer
        if self._device.problem:
            return FAULT
        if pointer.paused:
            return PAUSED
        if self._needs_calibration or not self._device.trackers.stored.model:
            return CALIBRATE
        if not self._sees_eyes:
            return SEARCHING
        special = pointer.next_click != "left" or pointer.dragging or pointer.scrolling
        return SPECIAL_CLICK if special else READY
