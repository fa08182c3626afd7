"""`gazelet mouse` from start to end: pointing, and the recalibrations and changes of monitor in between."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from gazelet.calibration.calibration_session import CalibrationSession, usable_profile
from gazelet.calibration.display import CancelledError
from gazelet.calibration.draft import Draft
from gazelet.calibration.procedure import recenter
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.pointer.backend import PointerBackend
from gazelet.pointer.layout import CALIBRATE, QUIT, RECENTER
from gazelet.pointer.palette_controller import PaletteController
from gazelet.pointer.usb_backend import UsbBackend, reaches
from gazelet.records.monitor import Monitor, choose_monitor
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.training.samples import SampleSet
from gazelet.ui.desktop import application, monitors
from gazelet.ui.mouse.desktop_pointer import DesktopPointer
from gazelet.ui.window_display import WindowDisplay, open_window_display
from gazelet_firmware.pointer.options import options_from

MONITOR_CHECK_S = 1.0
NAMELESS_PROFILE = "unnamed"  # for a device that was calibrated on another computer


class MouseSession:
    def __init__(
        self, client: Client, monitor: Monitor, path: Path | None, zoom: bool, report: Callable[[str], None]
    ) -> None:
        """`path` is the profile in use, if this computer has it. `report` is told how an action ended."""
        self._report = report
        self._client = client
        self._monitor = monitor
        self._path = path
        self._controller = PaletteController(client.require_gaze(), options_from(client.configure()), zoom)
        self._message = ""
        self._left_s = math.inf
        self._stopping = self._pointing = False

    def stop(self) -> None:
        """For a signal handler. Pointing ends at its next turn, and anything else at once."""
        self._stopping = True
        if not self._pointing:
            raise KeyboardInterrupt

    def run(self, seconds: float | None) -> None:
        self._left_s = seconds or math.inf
        backend = self._open_backend()
        self._controller.pointer.paused = backend.paused
        while True:
            with closing(backend):
                self._pointing = True
                action = self._point(backend)
                self._pointing = False
                if action == QUIT or self._stopping:
                    return
                if action:
                    self._run_action(action)
            backend = self._await_backend()

    def _point(self, backend: PointerBackend) -> str:
        """Runs until an action is pending, or the monitor changes."""
        client, controller = self._client, self._controller
        with closing(DesktopPointer(client, self._monitor, controller, backend)) as pointer:
            pointer.announce(self._message.split(". ")[0])
            self._message = ""
            checked_s, controller.pending_action = time.perf_counter(), ""
            while not controller.pending_action:
                before_s = controller.elapsed_s
                pointer.turn()
                self._left_s -= controller.elapsed_s - before_s
                if self._left_s <= 0 or self._stopping:
                    return QUIT
                if time.perf_counter() - checked_s > MONITOR_CHECK_S:
                    checked_s = time.perf_counter()
                    if self._monitor not in monitors():
                        break
        return controller.pending_action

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
        client.stream(calibrating=not isinstance(backend, UsbBackend))
        return backend

    def _run_action(self, action: str) -> None:
        controller = self._controller
        try:
            with open_window_display(self._client, self._monitor, guided=action == CALIBRATE) as display:
                helped = self._recenter(display) if action == RECENTER else self._calibrate(display)
        except CancelledError:
            helped, self._message = True, "Cancelled"
        except GazeletError as error:
            helped, self._message = False, str(error)
        self._report(self._message)
        controller.end_recovery(None if helped else CALIBRATE)

    def _recenter(self, display: WindowDisplay) -> bool:
        if not self._path:
            raise GazeletError("This computer does not have the device's profile, so it cannot recenter")
        display.inform("Look at the two dots", "One comes after the other.")
        correction = recenter(self._client, self._path, display.show, display.busy)
        self._message = "Recentered" if correction.adopted else "Recentering changed nothing"
        return correction.in_use.verdict != "poor"

    def _calibrate(self, display: WindowDisplay) -> bool:
        path = self._path or profile_store.path_of(NAMELESS_PROFILE)
        old = usable_profile(path)
        start = SampleSet(self._client.method, old.screen if old else display.screen, ())
        eyes, head_movement = (old.eyes, old.head_movement) if old else ("auto", True)
        self._message = "The old calibration stays in use"
        draft = Draft(start, eyes, "standard", head_movement, self._monitor.name)
        for attempt in CalibrationSession(display, path).attempts(draft):
            if attempt.adopted:
                self._path, self._message = path, "Calibrated"
        return True


def system_backend(screen: Screen, monitor: Monitor) -> PointerBackend:
    if sys.platform == "linux":
        from gazelet.pointer.uinput_backend import UinputBackend

        return UinputBackend(screen, monitor)
    from gazelet.pointer.pynput_backend import PynputBackend

    return PynputBackend(screen, monitor)
