"""Joins the palette controller to a source, a backend, the keyboard, the overlay and the real mouse."""

import time
from contextlib import suppress

from PySide6.QtGui import QCursor, QImage

from gazelet.calibration.learner import Learner
from gazelet.calibration.notices import eye_status, notice
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.keyboard.session import TypingSession
from gazelet.keyboard.sound import Sound
from gazelet.link.transport import DeviceLostError
from gazelet.pointer.backend import PointerBackend
from gazelet.pointer.layout import KEYBOARD
from gazelet.pointer.palette_controller import PaletteController
from gazelet.pointer.real_mouse import CursorWatch, MouseDevices
from gazelet.records.monitor import Monitor
from gazelet.sources.local import space_frames
from gazelet.ui.desktop import application
from gazelet.ui.mouse.overlay import Overlay
from gazelet.ui.mouse.screenshot import screenshot
from gazelet.ui.window import REDRAW_S, take_captures, take_waiting
from gazelet_firmware.pointer.mouse import Mouse

SILENCE_S = 0.5
UNCOVER_S = 0.1  # for the desktop to redraw what the ring hid
NOTICE_S = 8.0
CLOSED_S = 1.0  # so that the rest which closed the keyboard does not go on into a click
UNPLUGGED = "The device is unplugged"


class DesktopPointer:
    def __init__(
        self,
        client: Client,
        monitor: Monitor,
        controller: PaletteController,
        backend: PointerBackend,
        learner: Learner,
        typing: TypingSession,
    ) -> None:
        self.controller = controller
        self._client = client
        self._monitor = monitor
        self._backend = backend
        self._typing = typing
        self._learner = learner
        self._overlay = Overlay(monitor)
        _, _, width, _ = monitor.box
        # The cursor's position is known to one scaled unit.
        self._cursor = CursorWatch(backend.exact, 1 + 2 * controller.screen.width_px / width)
        self._devices = MouseDevices()
        self._sound = Sound(muted=bool(client.info.simulated_screen))
        self._picture: QImage | None = None
        self._message = ""
        self._heard_s = self._message_s = time.perf_counter()

    def turn(self) -> None:
        """Takes what has arrived and redraws. It waits for about one sample, and survives a lost device."""
        self._rest(self.controller.interval_s)
        application().processEvents()
        try:
            for command in self._overlay.take_clicked(self.controller):
                self._send(self.controller.press(command))
            self._point()
            self._learner.confirm(self.controller.looks)
            self._learner.rest(self.controller.lost_s)
        except GazeletError as error:
            self.release()
            self.announce(UNPLUGGED if isinstance(error, DeviceLostError) else str(error))
            time.sleep(REDRAW_S)
        self._follow_keyboard()
        if (
            failure := self._typing.take_problem()
            or self._sound.take_problem()
            or self._learner.take_problem()
        ):
            self.announce(failure)
        controller, problem = (
            self.controller,
            self._client.problem or UNPLUGGED * (self._message == UNPLUGGED),
        )
        text = notice(controller, self._client.method, problem, self._news())
        keyboard = self._typing.keyboard.view() if controller.typing else None
        self._overlay.show(controller, self._picture, text, eye_status(controller, problem), keyboard)

    def announce(self, message: str) -> None:
        self._message, self._message_s = message, time.perf_counter()

    def release(self) -> None:
        with suppress(GazeletError):  # a device that cannot be told lets go by itself
            self._send(self.controller.interrupt())

    def close(self) -> None:
        self._rest(0.0)
        self.release()
        self._typing.shut()
        self._sound.stop()
        self._overlay.close()
        self._devices.close()

    def _rest(self, interval_s: float) -> None:
        space_frames(self._client.connection.transport, interval_s)
        if interval_s and self._client.info.live:  # a device's samples wait meanwhile, and none is lost
            time.sleep(interval_s)

    def _point(self) -> None:
        controller, backend = self.controller, self._backend
        captures = take_captures(self._client, 0.0 if controller.interval_s else REDRAW_S)
        self._learner.note(captures)
        samples = [capture.sample for capture in captures]
        if samples:
            self._heard_s = time.perf_counter()
            self._message = "" if self._message == UNPLUGGED else self._message
        elif time.perf_counter() - self._heard_s > SILENCE_S:
            self.release()
        states = controller.give_way() if self._real_mouse_moved() else []
        lens, chosen, dragging = controller.lens, False, controller.pointer.dragging
        for sample in samples:
            states += controller.update(sample, backend.switch_is_down())
            chosen = chosen or bool(controller.pointer.chosen)
            self._follow_keyboard()
            self._typing.update(sample, backend.switch_is_down(), giving_way=controller.giving_way)
        clicking = any(state.buttons for state in states) and not controller.pointer.dragging
        if clicking or lens is not controller.lens:
            self._overlay.hide()  # it must be neither clicked, by a careless compositor, nor photographed
        if backend.paused and not controller.pointer.paused:
            backend.set_paused(False)
        self._send(states)
        if controller.sounds and (chosen or clicking or dragging != controller.pointer.dragging):
            self._sound.sound_click()
        if controller.pointer.paused and not backend.paused:
            backend.set_paused(True)
        if not controller.lens:
            self._picture = None
        elif controller.lens is not lens:
            self._capture_screen()

    def _follow_keyboard(self) -> None:
        controller, typing = self.controller, self._typing
        while controller.for_keyboard:
            if controller.for_keyboard.pop(0) == KEYBOARD:
                typing.open(controller.screen)
            else:
                typing.call()
        if controller.palette or controller.pointer.paused:
            typing.shut()
        elif controller.typing and not typing.keyboard.is_open:
            controller.pointer.give_way(CLOSED_S)
        controller.typing, controller.calling = typing.keyboard.is_open, typing.calling

    def _send(self, states: list[Mouse]) -> None:
        self._cursor.note(states)
        self._backend.send(states)

    def _real_mouse_moved(self) -> bool:
        (left, top, width, height), screen, at = self._monitor.box, self.controller.screen, QCursor.pos()
        cursor = (at.x() - left) / width * screen.width_px, (at.y() - top) / height * screen.height_px
        return self._cursor.moved(cursor) | self._devices.moved()

    def _capture_screen(self) -> None:
        controller = self.controller
        time.sleep(UNCOVER_S)
        try:
            self._picture = screenshot(self._monitor)
        except GazeletError as error:
            controller.zoom = False
            self.release()
            self.announce(str(error))
        # Gaze from before the lens appeared must not count towards a dwell on it.
        for sample in take_waiting(self._client, 0.0):
            self._send(controller.update(sample))
            controller.pointer.rearm()

    def _news(self) -> str:
        return self._message if time.perf_counter() - self._message_s < NOTICE_S else ""
