"""`gazelet mouse` from start to end: pointing, and the recalibrations and changes of monitor in between."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from gazelet.calibration.calibration_session import Sitting, usable_profile
from gazelet.calibration.display import CancelledError
from gazelet.calibration.draft import Draft
from gazelet.calibration.procedure import recenter
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.pointer.backend import Outlet
from gazelet.pointer.layout import CALIBRATE, QUIT, RECENTER
from gazelet.pointer.palette_controller import Assistant
from gazelet.pointer.usb_backend import UsbOutlet, reaches
from gazelet.records.monitor import Monitor, choose_monitor
from gazelet.screen import Screen
from gazelet.storage import profile_store as shelf
from gazelet.training.samples import SampleSet
from gazelet.ui.desktop import application, monitors
from gazelet.ui.mouse.desktop_pointer import DesktopPointer
from gazelet.ui.window_display import WindowStage, window_stage
from gazelet_firmware.pointer.options import PointerOptions

MONITOR_CHECK_S = 1.0
NAMELESS_PROFILE = "unnamed"  # for a device that was calibrated on another computer


class MouseSession:
    def __init__(
        self, client: Client, monitor: Monitor, path: Path | None, zoom: bool, report: Callable[[str], None]
    ) -> None:
        """`path` is of the profile in use, if this computer has it. `report` tells how an errand ended."""
        self._report = report
        self._client = client
        self._monitor = monitor
        self._path = path
        self._assistant = Assistant(self._screen(), _options(client), zoom)
        self._news = ""
        self._left_s = math.inf
        self._stopping = self._pointing = False

    def stop(self) -> None:
        """For a signal handler. Pointing ends at its next turn, and anything else at once."""
        self._stopping = True
        if not self._pointing:
            raise KeyboardInterrupt

    def run(self, seconds: float | None) -> None:
        self._left_s = seconds or math.inf
        outlet = self._open_outlet()
        self._assistant.pointer.paused = outlet.paused
        while True:
            with closing(outlet):
                self._pointing = True
                errand = self._point(outlet)
                self._pointing = False
                if errand == QUIT or self._stopping:
                    return
                if errand:
                    self._run_errand(errand)
            outlet = self._await_outlet()

    def _point(self, outlet: Outlet) -> str:
        """Until there is an errand, or the monitor changes."""
        client, assistant = self._client, self._assistant
        with closing(DesktopPointer(client, self._monitor, assistant, outlet)) as pointer:
            pointer.announce(self._news.split(". ")[0])
            self._news = ""
            checked_s, assistant.errand = time.perf_counter(), ""
            while not assistant.errand:
                before_s = assistant.elapsed_s
                pointer.turn()
                self._left_s -= assistant.elapsed_s - before_s
                if self._left_s <= 0 or self._stopping:
                    return QUIT
                if time.perf_counter() - checked_s > MONITOR_CHECK_S:
                    checked_s = time.perf_counter()
                    if self._monitor not in monitors():
                        break
        return assistant.errand

    def _await_outlet(self) -> Outlet:
        """Nothing points while the calibrated monitor or the device is away."""
        while True:
            with suppress(GazeletError):
                self._client.stream(calibrating=True)
                self._monitor = choose_monitor(monitors(), None, self._monitor.name, self._screen())
                self._assistant.fit(self._screen())
                return self._open_outlet()
            time.sleep(MONITOR_CHECK_S)
            application().processEvents()

    def _open_outlet(self) -> Outlet:
        client, screen, monitor = self._client, self._screen(), self._monitor
        if client.info.simulated_screen:
            outlet = Outlet(screen)
        elif reaches(client, monitor):
            outlet = UsbOutlet(client, screen, monitor)
        else:
            outlet = system_outlet(screen, monitor)
        # A device's own pointer must not join in.
        client.stream(calibrating=not isinstance(outlet, UsbOutlet))
        return outlet

    def _run_errand(self, errand: str) -> None:
        assistant = self._assistant
        try:
            with window_stage(self._client, self._monitor, guided=errand == CALIBRATE) as stage:
                helped = self._recenter(stage) if errand == RECENTER else self._calibrate(stage)
        except CancelledError:
            helped, self._news = True, "Cancelled"
        except GazeletError as error:
            helped, self._news = False, str(error)
        self._report(self._news)
        assistant.end_rescue(None if helped else CALIBRATE)

    def _recenter(self, stage: WindowStage) -> bool:
        if not self._path:
            raise GazeletError("This computer does not have the device's profile, so it cannot recenter")
        stage.inform("Look at the two dots", "One comes after the other.")
        correction = recenter(self._client, self._path, stage.show, stage.busy)
        self._news = "Recentered" if correction.adopted else "Recentering changed nothing"
        return correction.in_use.verdict != "poor"

    def _calibrate(self, stage: WindowStage) -> bool:
        path = self._path or shelf.path_of(NAMELESS_PROFILE)
        old = usable_profile(path)
        start = SampleSet(self._client.method, old.screen if old else stage.screen, ())
        eyes, head_movement = (old.eyes, old.head_movement) if old else ("auto", True)
        self._news = "The old calibration stays in use"
        for attempt in Sitting(stage, path).attempts(
            Draft(start, eyes, "standard", head_movement, self._monitor.name)
        ):
            if attempt.adopted:
                self._path, self._news = path, "Calibrated"
        return True

    def _screen(self) -> Screen:
        self._client.require_gaze()
        assert self._client.screen
        return self._client.screen


def system_outlet(screen: Screen, monitor: Monitor) -> Outlet:
    if sys.platform == "linux":
        from gazelet.pointer.uinput_backend import UinputOutlet

        return UinputOutlet(screen, monitor)
    from gazelet.pointer.pynput_backend import PynputOutlet

    return PynputOutlet(screen, monitor)


def _options(client: Client) -> PointerOptions:
    settings, options = client.configure(), PointerOptions()
    options.follow = settings["pointer_follow"]
    for name in ("dwell_click", "dwell_s", "dwell_radius", "blink_click", "blink_s"):
        setattr(options, name, settings[name])
    return options
