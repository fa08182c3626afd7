"""Joins the assistant to a source, an outlet, the overlay and the real mouse."""

import time
from contextlib import suppress

from PySide6.QtGui import QCursor, QImage

from gazelet.calibration.positioning import why_no_gaze
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.pointer.backend import Outlet
from gazelet.pointer.layout import RECENTER
from gazelet.pointer.palette_controller import Assistant
from gazelet.pointer.real_mouse import CursorWatch, MouseDevices
from gazelet.records.monitor import Monitor
from gazelet.ui.desktop import application
from gazelet.ui.mouse.overlay import Overlay
from gazelet.ui.mouse.screenshot import screenshot
from gazelet.ui.window import REDRAW_S, take_waiting
from gazelet_firmware.pointer.mouse import Mouse

SILENCE_S = 0.5
UNCOVER_S = 0.1  # for the desktop to redraw what the ring hid
LOST_NOTICE_S = (2.0, 10.0)  # after that, whoever else uses the computer is left in peace
NOTICE_S = 8.0
UNPLUGGED = "The device is unplugged"


class DesktopPointer:
    def __init__(self, client: Client, monitor: Monitor, assistant: Assistant, outlet: Outlet) -> None:
        self.assistant = assistant
        self._client = client
        self._monitor = monitor
        self._outlet = outlet
        self._overlay = Overlay(monitor)
        # The cursor's place is known to one scaled unit.
        self._cursor = CursorWatch(outlet.exact, 1 + 2 * assistant.screen.width_px / monitor.box[2])
        self._devices = MouseDevices()
        self._picture: QImage | None = None
        self._state = self._news = ""
        self._heard_s = self._news_s = time.perf_counter()

    def turn(self) -> None:
        """Takes what has arrived and redraws. It waits no longer than a frame, and outlasts any loss."""
        application().processEvents()
        try:
            self._point()
        except GazeletError as error:
            self.let_go()
            self.announce(UNPLUGGED if isinstance(error, DeviceLostError) else str(error))
            time.sleep(REDRAW_S)
        self._overlay.show(self.assistant, self._picture, self._notice())

    def announce(self, news: str) -> None:
        self._news, self._news_s = news, time.perf_counter()

    def let_go(self) -> None:
        with suppress(GazeletError):  # a device that cannot be told lets go by itself
            self._send(self.assistant.interrupt())

    def close(self) -> None:
        self.let_go()
        self._overlay.close()
        self._devices.close()

    def _point(self) -> None:
        assistant, outlet = self.assistant, self._outlet
        samples = take_waiting(self._client)
        if samples:
            self._heard_s, self._state = time.perf_counter(), samples[-1].state
            self._news = "" if self._news == UNPLUGGED else self._news
        elif time.perf_counter() - self._heard_s > SILENCE_S:
            self.let_go()
        states = assistant.give_way() if self._real_mouse_moved() else []
        lens = assistant.lens
        for sample in samples:
            states += assistant.update(sample, outlet.switch_is_down())
        clicking = any(state.buttons for state in states) and not assistant.pointer.dragging
        if clicking or lens is not assistant.lens:
            self._overlay.hide()  # it must be neither clicked, by a careless compositor, nor photographed
        if outlet.paused and not assistant.pointer.paused:
            outlet.set_paused(False)
        self._send(states)
        if assistant.pointer.paused and not outlet.paused:
            outlet.set_paused(True)
        if not assistant.lens:
            self._picture = None
        elif assistant.lens is not lens:
            self._photograph()

    def _send(self, states: list[Mouse]) -> None:
        self._cursor.note(states)
        self._outlet.send(states)

    def _real_mouse_moved(self) -> bool:
        (left, top, width, height), screen, at = self._monitor.box, self.assistant.screen, QCursor.pos()
        cursor = (at.x() - left) / width * screen.width_px, (at.y() - top) / height * screen.height_px
        return self._cursor.moved(cursor) | self._devices.moved()

    def _photograph(self) -> None:
        assistant = self.assistant
        time.sleep(UNCOVER_S)
        try:
            self._picture = screenshot(self._monitor)
        except GazeletError as error:
            assistant.zoom = False
            self.let_go()
            self.announce(str(error))
        # What the eyes did before the lens was there is no look at it.
        for sample in take_waiting(self._client, 0.0):
            self._send(assistant.update(sample))
            assistant.pointer.rearm()

    def _notice(self) -> str:
        assistant = self.assistant
        if self._news and time.perf_counter() - self._news_s < NOTICE_S:
            return self._news
        if assistant.rescuing:
            cure = "recenter" if assistant.rescue == RECENTER else "calibrate again"
            return "Tracking has drifted. " * assistant.drifted + f"To {cure}, shut your eyes for 3 seconds"
        if assistant.pointer.paused:
            return ""
        if self._client.problem or self._state == "other_camera":
            return self._client.problem or why_no_gaze(self._state, self._client.method)
        if LOST_NOTICE_S[0] < assistant.lost_s < LOST_NOTICE_S[1] and not assistant.giving_way:
            return "" if self._state == "blink" else why_no_gaze(self._state, self._client.method)
        return "Scrolling: look high or low. Rest in the middle to stop" * assistant.pointer.scrolling
