"""Makes the device a mouse."""

import struct

from ..formats.reading import NAN
from ..pointer.controller import Pointer
from ..pointer.hid import ABSOLUTE, RELATIVE, HidMouse, Mapping
from ..pointer.mouse import CLICKS, Mouse
from ..pointer.options import options_from
from ..protocol.messages import (
    MOUSE_BYTES,
    MOUSE_FORMAT,
    OWN_POINTER,
    POINTER_STATES,
    SEQUENCE_MASK,
    TRIAL,
    Done,
    MouseReports,
    PointerReply,
    PointerState,
    SetPointer,
)
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..formats.reading import Reading
    from ..imaging.frame import Frame
    from .interfaces import Handlers
    from .state import DeviceState

MAX_GIVE_WAY_S = 60
REPEAT_SPAN = 256  # a MouseReports number this close behind the last one is a repeat

# Who moves the mouse.
NOBODY, EYES, HOST = 0, 1, 2


class PointerService(Service):
    """`write` is HidMouse's. A pause is stored, so that a restart does not end it."""

    capabilities = ("pointer",)

    def __init__(
        self,
        device: "DeviceState",
        write: "Callable[[int, bytes], bool]",
        switch_down: "Callable[[], bool]" = lambda: False,
    ) -> None:
        self.pointer = Pointer(1, 1)
        self.pointer.paused = self._was_paused = bool(device.store.load("paused"))
        self._device = device
        self._switch_down = switch_down
        self._switch_was_down = False
        self._mouse = HidMouse(write, Mapping(1, 1))
        self._model: object = None  # what the pointer was last set up for
        self._settings: object = None
        self._owner = NOBODY
        self._reports_number: int | None = None

    def handlers(self) -> "Handlers":
        return {SetPointer: self._set_pointer, MouseReports: self._send_reports}

    def on_step(self, now_ns: int) -> None:
        self._sync()
        self._mouse.send([], now_ns)

    def on_reading(self, reading: "Reading", frame: "Frame | None") -> None:
        self._switch_was_down = self._switch_down()
        states = self.pointer.update(reading, self._switch_was_down) if frame else self.pointer.interrupt()
        self._mouse.send(states, self._device.clock.now_ns())
        for look in self.pointer.looks if frame else ():
            self._device.corrections.confirm(*look)
        self._sync()
        if self._device.host.subscribed(POINTER_STATES):
            self._device.host.stream(PointerState(*self._state()))

    def release(self) -> None:
        self.pointer.interrupt()
        self._mouse.cancel()
        self._mouse.send([], self._device.clock.now_ns())

    def _sync(self) -> None:
        """Applies any change of model, settings, subscriptions or pause."""
        device = self._device
        model, settings = device.trackers.stored.model, device.settings.values
        if model is not self._model or settings is not self._settings:
            self._model, self._settings = model, settings
            if model:
                self._set_up(model.screen_width_px, model.screen_height_px)

        if not model or device.calibrating() or device.host.subscribed(TRIAL):
            owner = NOBODY
        elif device.host.subscribed(OWN_POINTER):
            owner = HOST
        else:
            owner = NOBODY if settings["pointer"] == "off" else EYES
        if owner != self._owner:
            self._owner, self._reports_number = owner, None
            self.release()
        self.pointer.suspended = owner != EYES

        if self.pointer.paused != self._was_paused:
            self._was_paused = self.pointer.paused
            if self._was_paused:
                self._mouse.cancel()
            device.store.save("paused", b"1" if self._was_paused else b"")

    def _set_up(self, width_px: int, height_px: int) -> None:
        settings = self._device.settings.values
        self.pointer = Pointer(width_px, height_px, options_from(settings))
        self.pointer.paused = self._was_paused
        area = (settings["area_left"], settings["area_top"], settings["area_width"], settings["area_height"])
        interface = RELATIVE if settings["pointer"] == "relative" else ABSOLUTE
        self._mouse.remap(Mapping(width_px, height_px, area, interface, settings["relative_gain"]))

    def _set_pointer(self, request: SetPointer) -> PointerReply:
        changes = request.changes
        for name, value in changes.items():
            if not (
                (name == "paused" and isinstance(value, bool))
                or (name == "next_click" and value in CLICKS)
                or (name == "give_way_s" and isinstance(value, (int, float)) and 0 <= value <= MAX_GIVE_WAY_S)
            ):
                raise ValueError(
                    f"The pointer cannot take {name} = {value}. It takes paused (true or false), "
                    f"next_click ({', '.join(CLICKS)}) and give_way_s (0 to {MAX_GIVE_WAY_S})."
                )
        self._sync()
        self.pointer.paused = changes.get("paused", self.pointer.paused)
        self.pointer.next_click = changes.get("next_click", self.pointer.next_click)
        if "give_way_s" in changes:
            self.pointer.give_way(changes["give_way_s"])
        self._sync()
        return PointerReply(*self._state())

    def _send_reports(self, reports: MouseReports) -> Done:
        self._sync()
        if self._owner != HOST:
            raise ValueError("The host drives the mouse only on a calibrated device, while subscribed to it.")
        if len(reports.states) % MOUSE_BYTES:
            raise ValueError(
                f"MouseReports has {len(reports.states)} bytes of states, which are {MOUSE_BYTES} each."
            )
        last = self._reports_number
        if last is not None and (last - reports.number) & SEQUENCE_MASK < REPEAT_SPAN:
            return Done()
        if not self.pointer.paused:
            starts = range(0, len(reports.states), MOUSE_BYTES)
            states = [Mouse(*struct.unpack_from(MOUSE_FORMAT, reports.states, start)) for start in starts]
            self._mouse.send(states, self._device.clock.now_ns())
        self._reports_number = reports.number
        return Done()

    def _state(self) -> "tuple[object, ...]":
        pointer = self.pointer
        x, y = (NAN, NAN) if pointer.x is None or pointer.y is None else (pointer.x, pointer.y)
        modes = (pointer.paused, pointer.suspended, pointer.dragging, pointer.scrolling)
        return modes + (self._switch_was_down, pointer.progress, x, y, pointer.next_click)
