"""The pointer's way back: one dot, a few dots, then a calibration. Each step ends by itself."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from gazelet.calibration.calibration_session import CalibrationSession
from gazelet.calibration.display import CalibrationDisplay, CancelledError
from gazelet.calibration.draft import Draft
from gazelet.calibration.plans import FEW_DOTS, ONE_DOT
from gazelet.calibration.recentering import NoGazeError, recenter
from gazelet.errors import GazeletError
from gazelet.pointer.layout import CALIBRATE, MORE_DOTS, QUICK_CALIBRATION, RECENTER
from gazelet.storage import profile_store
from gazelet.storage.profile import usable_profile
from gazelet.training.samples import SampleSet

NAMELESS_PROFILE = "unnamed"  # for a device that was calibrated on another computer


class Ending(NamedTuple):
    message: str
    helped: bool
    next_step: str  # if the eyes soon ask again


class Recovery:
    """`path` is the profile in use, if this computer has it. `open_display` is told whether to guide."""

    def __init__(
        self, path: Path | None, open_display: Callable[[bool], AbstractContextManager[CalibrationDisplay]]
    ) -> None:
        self.path = path
        self.head_movement = True  # whether to ask for it, when no profile says
        self._open_display = open_display

    def run(self, step: str) -> Ending:
        try:
            with self._open_display(step == CALIBRATE) as display:
                if step in (RECENTER, MORE_DOTS):
                    return self._recenter(display, step)
                return self._calibrate(display, step)
        except CancelledError:
            return Ending("Cancelled", True, RECENTER)
        except GazeletError as error:
            return Ending(str(error), False, RECENTER)

    def _recenter(self, display: CalibrationDisplay, step: str) -> Ending:
        if not display.client.learns:
            return Ending("Recentering needs gazelet update", False, QUICK_CALIBRATION)
        display.inform("Look at each dot", "There will be two, or a few more.")
        try:
            result = recenter(display.client, display.show, ONE_DOT if step == RECENTER else FEW_DOTS)
        except NoGazeError:
            return self._calibrate(display, QUICK_CALIBRATION)
        message = "Recentered" if result.adopted else "Recentering changed nothing"
        helped = result.in_use.verdict != "poor"
        return Ending(message, helped, MORE_DOTS if result.plan is ONE_DOT else QUICK_CALIBRATION)

    def _calibrate(self, display: CalibrationDisplay, step: str) -> Ending:
        path, brief = self.path or profile_store.path_of(NAMELESS_PROFILE), step == QUICK_CALIBRATION
        old = usable_profile(path)
        start = SampleSet(display.client.method, old.screen if old else display.screen, ())
        eyes, head_movement = (old.eyes, old.head_movement) if old else ("auto", self.head_movement)
        if brief:
            moving = ", and move your head a little" * head_movement
            display.inform("Calibrating again", f"Look at each dot{moving}. To stop, shut your eyes.")
        monitor = display.monitor.name if display.monitor else ""
        draft = Draft(start, eyes, "quick" if brief else "standard", head_movement, monitor)
        ending = Ending("The old calibration stays in use", True, RECENTER)
        for attempt in CalibrationSession(display, path, brief=brief).attempts(draft):
            if attempt.adopted:
                self.path, ending = path, Ending("Calibrated", True, RECENTER)
        return ending
