"""`gazelet mouse` from start to end: pointing, and the recalibrations and changes of monitor in between."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale

from gazelet.calibration.learner import Learner
from gazelet.calibration.recovery import Recovery
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.keyboard.language import language_code, load_language
from gazelet.keyboard.session import TypingSession
from gazelet.pointer.backend import PointerBackend
from gazelet.pointer.layout import QUIT, SET_UP
from gazelet.pointer.palette_controller import PaletteController
from gazelet.pointer.preferences import Preferences
from gazelet.pointer.usb_backend import UsbBackend, reaches
from gazelet.records.monitor import Monitor, choose_monitor
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.ui.desktop import application, monitors
from gazelet.ui.mouse.desktop_pointer import DesktopPointer
from gazelet.ui.window_display import open_window_display
from gazelet_firmware.pointer.options import options_from

MONITOR_CHECK_S = 1.0


class MouseSession:
    def __init__(
        self,
        client: Client,
        monitor: Monitor,
        path: Path | None,
        asked: dict[str, Any],
        report: Callable[[str], None],
        learn: bool = True,
        language: str | None = None,
    ) -> None:
        """`path` is the profile in use, if this computer has it. `report` is told how an action ended.

        The preferences in `asked` override the stored ones, for this run.
        """
        self._report = report
        self._client = client
        self._monitor = monitor
        self._recovery = Recovery(
            path, lambda guided: open_window_display(client, self._monitor, guided=guided)
        )
        self._learner = Learner(client, path, learn)
        self._controller = PaletteController(client.require_gaze(), options_from(client.configure()), True)
        words = load_language(language or language_code(QLocale.system().name()) or "en")
        options, profile = self._controller.pointer.options, path or profile_store.locate(None)
        self._typing = TypingSession(client, options, words, profile, self._learner.confirm)
        self._message = ""
        self._preferences = Preferences(client, profile)
        try:
            self._controller.adopt(self._preferences.load())
        except GazeletError as error:
            self._message = "Your settings cannot be read"
            report(str(error))
        self._controller.adopt(asked)
        self._left_s = math.inf
        self._stopping = self._pointing = False

    def offer_set_up(self, message: str, head_movement: bool) -> None:
        """For the app, which may have something to say, and knows whether the person can move."""
        self._controller.offers_set_up, self._recovery.head_movement = True, head_movement
        self._message = message or self._message

    def run(self, seconds: float | None, on_start: Callable[[], None] = lambda: None) -> str:
        """Returns QUIT or SET_UP. Call on the main thread. `on_start` comes once the mouse can be moved."""
        self._left_s = seconds or math.inf
        with closing(self._learner), closing(self._typing), ExitStack() as cleanup:
            for number in (signal.SIGINT, signal.SIGTERM):
                cleanup.callback(signal.signal, number, signal.signal(number, self._stop))
            backend = self._open_backend()
            on_start()
            return self._run(backend)

    def _stop(self, number: int, _frame: object) -> None:
        """Pointing ends at its next turn: an exception while Qt paints would crash it, with a button held."""
        signal.signal(number, signal.default_int_handler)
        self._stopping = True
        if not self._pointing:
            raise KeyboardInterrupt

    def _run(self, backend: PointerBackend) -> str:
        self._controller.pointer.paused = backend.paused
        while True:
            with closing(backend):
                self._pointing = True
                action = self._point(backend)
                self._pointing = False
                if action in (QUIT, SET_UP) or self._stopping:
                    return QUIT if self._stopping else action
                if action:
                    self._run_action(action)
            backend = self._await_backend()

    def _point(self, backend: PointerBackend) -> str:
        """Runs until an action is pending, or the monitor changes."""
        client, controller = self._client, self._controller
        pointer = DesktopPointer(client, self._monitor, controller, backend, self._learner, self._typing)
        with closing(pointer):
            pointer.announce(self._message.split(". ")[0])
            self._message = ""
            checked_s, controller.pending_action = time.perf_counter(), ""
            while not controller.pending_action:
                before_s = controller.elapsed_s
                pointer.turn()
                if controller.changes:
                    self._save_preferences(pointer)
                self._left_s -= controller.elapsed_s - before_s
                if controller.pending_action not in ("", QUIT, SET_UP) and client.problem:
                    controller.pending_action = ""  # with no camera, its screens would only hide the tab
                if self._left_s <= 0 or self._stopping:
                    return QUIT
                if time.perf_counter() - checked_s > MONITOR_CHECK_S:
                    checked_s = time.perf_counter()
                    if self._monitor not in monitors():
                        break
        return controller.pending_action

    def _save_preferences(self, pointer: DesktopPointer) -> None:
        changes, self._controller.changes = self._controller.changes, {}
        try:
            self._preferences.save(changes)
        except GazeletError as error:
            pointer.announce("That works for now, but could not be saved")
            self._report(str(error))

    def _await_backend(self) -> PointerBackend:
        """Nothing points while the calibrated monitor or the device is away."""
        while True:
            with suppress(GazeletError):
                self._client.stream(calibrating=True)
                screen = self._client.require_gaze()
                self._monitor = choose_monitor(monitors(), None, self._monitor.name, screen)
                self._controller.fit(screen)
                return self._open_backend()
            time.sleep(MONITOR_CHECK_S)
            application().processEvents()

    def _open_backend(self) -> PointerBackend:
        client, screen, monitor = self._client, self._client.require_gaze(), self._monitor
        if client.info.simulated_screen:
            backend = PointerBackend(screen)
        elif reaches(client, monitor):
            backend = UsbBackend(client, screen, monitor)
        else:
            backend = system_backend(screen, monitor)
        # Keeps the device's own pointer still while another backend moves the mouse.
        calibrating = not isinstance(backend, UsbBackend)
        client.stream(observations=self._learner.wants_observations, calibrating=calibrating)
        return backend

    def _run_action(self, action: str) -> None:
        ending = self._recovery.run(action)
        self._message = ending.message
        self._report(ending.message)
        self._controller.end_recovery(ending.helped, ending.next_step)
        self._learner.follow(self._recovery.path)


def system_backend(screen: Screen, monitor: Monitor) -> PointerBackend:
    if sys.platform == "linux":
        from gazelet.pointer.uinput_backend import NODE, UinputBackend

        # Under Wayland, XTEST reaches only some programs.
        if os.access(NODE, os.W_OK) or os.environ.get("WAYLAND_DISPLAY") or not os.environ.get("DISPLAY"):
            return UinputBackend(screen, monitor)
        from gazelet.pointer.xtest_backend import XTestPointer

        return XTestPointer(screen, monitor)
    from gazelet.pointer.pynput_backend import PynputBackend

    return PynputBackend(screen, monitor)
