"""Makes the device a mouse."""

import struct

from ..formats.reading import NAN
from ..pointer.controller import Pointer
from ..pointer.hid import ABSOLUTE, RELATIVE, HidMouse, Mapping
from ..pointer.mouse import CLICKS, Mouse
from ..pointer.options import PointerOptions
from ..protocol.messages import (
    MOUSE_BYTES,
    MOUSE_FORMAT,
    OWN_POINTER,
    POINTER_STATES,
    SEQUENCE_MASK,
    TRIAL,
    Done,
    Drive,
    PointerState,
    Steer,
    Steered,
)
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..formats.reading import Reading
    from ..imaging.frame import Frame
    from .interfaces import Handlers
    from .loop import Device

MAX_GIVE_WAY_S = 60
REPEAT_SPAN = 256  # of Drive's numbers, back from the last

# Who moves the mouse.
NOBODY, EYES, HOST = 0, 1, 2


class Pointing(Service):
    """`write` is HidMouse's. A pause is stored, so that a restart does not end it."""

    capabilities = ("pointer",)

    def __init__(
        self,
        device: "Device",
        write: "Callable[[int, bytes], bool]",
        switch_down: "Callable[[], bool]" = lambda: False,
    ) -> None:
        self.pointer = Pointer(1, 1)
        self.pointer.paused = self._was_paused = bool(device.store.load("paused"))
        self._device = device
        self._switch_down = switch_down
        self._switch_was_down = False
        self._mouse = HidMouse(write, Mapping(1, 1))
        self._set_up_for: tuple[object, object] = (None, None)
        self._mover = NOBODY
        self._drive_number: int | None = None

    def handlers(self) -> "Handlers":
        return {Steer: self._steer, Drive: self._drive}

    def on_step(self, now_ns: int) -> None:
        self._keep_up()
        self._mouse.send([], now_ns)

    def on_reading(self, reading: "Reading", frame: "Frame | None") -> None:
        self._switch_was_down = self._switch_down()
        states = self.pointer.update(reading, self._switch_was_down) if frame else self.pointer.interrupt()
        self._mouse.send(states, self._device.clock.now_ns())
        self._keep_up()
        if self._device.host.wants(POINTER_STATES):
            self._device.host.stream(PointerState(*self._state()))

    def let_go(self) -> None:
        self.pointer.interrupt()
        self._mouse.cancel()
        self._mouse.send([], self._device.clock.now_ns())

    def _keep_up(self) -> None:
        """Follow the model, the settings, the host's wishes and the pause."""
        device = self._device
        model, settings = device.trackers.stored.model, device.settings.values
        if model is not self._set_up_for[0] or settings is not self._set_up_for[1]:
            self._set_up_for = (model, settings)
            if model:
                self._set_up(model.screen_width_px, model.screen_height_px)

        if not model or device.calibrating() or device.host.wants(TRIAL):
            mover = NOBODY
        elif device.host.wants(OWN_POINTER):
            mover = HOST
        else:
            mover = NOBODY if settings["pointer"] == "off" else EYES
        if mover != self._mover:
            self._mover, self._drive_number = mover, None
            self.let_go()
        self.pointer.suspended = mover != EYES

        if self.pointer.paused != self._was_paused:
            self._was_paused = self.pointer.paused
            if self._was_paused:
                self._mouse.cancel()
            device.store.save("paused", b"1" if self._was_paused else b"")

    def _set_up(self, width_px: int, height_px: int) -> None:
        settings = self._device.settings
        options = PointerOptions()
        options.follow = settings["pointer_follow"]
        for name in ("dwell_click", "dwell_s", "dwell_radius", "blink_click", "blink_s"):
            setattr(options, name, settings[name])
        self.pointer = Pointer(width_px, height_px, options)
        self.pointer.paused = self._was_paused
        area = (settings["area_left"], settings["area_top"], settings["area_width"], settings["area_height"])
        interface = RELATIVE if settings["pointer"] == "relative" else ABSOLUTE
        self._mouse.remap(Mapping(width_px, height_px, area, interface, settings["relative_gain"]))

    def _steer(self, steer: Steer) -> Steered:
        changes = steer.changes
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
        self._keep_up()
        self.pointer.paused = changes.get("paused", self.pointer.paused)
        self.pointer.next_click = changes.get("next_click", self.pointer.next_click)
        if "give_way_s" in changes:
            self.pointer.give_way(changes["give_way_s"])
        self._keep_up()
        return Steered(*self._state())

    def _drive(self, drive: Drive) -> Done:
        self._keep_up()
        if self._mover != HOST:
            raise ValueError("The host drives the mouse only on a calibrated device, while it wishes to.")
        if len(drive.states) % MOUSE_BYTES:
            raise ValueError(f"Drive has {len(drive.states)} bytes of states, which are {MOUSE_BYTES} each.")
        if (
            self._drive_number is not None
            and (self._drive_number - drive.number) & SEQUENCE_MASK < REPEAT_SPAN
        ):
            return Done()
        if not self.pointer.paused:
            starts = range(0, len(drive.states), MOUSE_BYTES)
            states = [Mouse(*struct.unpack_from(MOUSE_FORMAT, drive.states, start)) for start in starts]
            self._mouse.send(states, self._device.clock.now_ns())
        self._drive_number = drive.number
        return Done()

    def _state(self) -> "tuple[object, ...]":
        pointer = self.pointer
        x, y = (NAN, NAN) if pointer.x is None or pointer.y is None else (pointer.x, pointer.y)
        flags = (
            pointer.paused,
            pointer.suspended,
            pointer.dragging,
            pointer.scrolling,
            self._switch_was_down,
        )
        return flags + (pointer.progress, x, y, pointer.next_click)
