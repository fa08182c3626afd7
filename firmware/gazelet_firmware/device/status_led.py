"""The status light, which is all that a device can show by itself."""

from ..formats.reading import BLINK, OTHER_CAMERA, TRACKING
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..formats.reading import Reading
    from ..imaging.frame import Frame
    from .loop import Device
    from .pointer_service import Pointing

# No pattern flashes more than three times a second, the accepted limit for photosensitive people.
BEAT_NS = 170_000_000
FAULT = "#.#.#......."
CALIBRATE = "#.#........."
PAUSED = "#..........."
SEARCHING = "######......"
SPECIAL_CLICK = "##."
READY = "#"


class Light(Service):
    def __init__(self, device: "Device", pointing: "Pointing", switch: "Callable[[bool], None]") -> None:
        self._device = device
        self._pointing = pointing
        self._switch = switch
        self._sees = self._misfits = False
        self._lit: bool | None = None

    def on_reading(self, reading: "Reading", frame: "Frame | None") -> None:
        self._sees = reading.state in (TRACKING, BLINK)
        self._misfits = reading.drifted or reading.state == OTHER_CAMERA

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
        if self._misfits or not self._device.trackers.stored.model:
            return CALIBRATE
        if not self._sees:
            return SEARCHING
        special = pointer.next_click != "left" or pointer.dragging or pointer.scrolling
        return SPECIAL_CLICK if special else READY
