"""`gazelet app` from start to end. Whatever goes wrong, it says so and tries again, until it is quit."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from filelock import FileLock, Timeout
from PySide6.QtGui import QIcon

from gazelet.app.answers import Answers, load_answers, save_answers
from gazelet.app.entries import add_to_launcher, app_command, icon_path, renew, start_at_login
from gazelet.app.supervisor import log, log_path
from gazelet.calibration.calibration_session import CalibrationSession
from gazelet.calibration.display import CancelledError
from gazelet.calibration.draft import Draft
from gazelet.calibration.procedure import path_in_use
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.pointer.layout import SET_UP
from gazelet.records.monitor import Monitor, choose_monitor
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.storage.profile import usable_profile
from gazelet.training.samples import SampleSet
from gazelet.ui.app.connecting import connect_to
from gazelet.ui.app.dialog import Dialog, Question
from gazelet.ui.app.questions import Questions
from gazelet.ui.desktop import application, monitors
from gazelet.ui.mouse.overlay import QUIT_WARNING
from gazelet.ui.mouse.run import MouseSession
from gazelet.ui.window_display import open_window_display

AGAIN, SET_UP_AGAIN, QUIT, STAY = "Try again now", "Set up again", "Quit", "Keep it running"
RETRY_S = 2.0
READING_S = 15.0  # for a message that goes by itself
PATIENCE_S = 60.0  # eyes can open the questions and cannot answer them
RESTLESS_CRASHES = 3


class App:
    def __init__(self, source: str | None) -> None:
        """`source` is offered in place of the cameras that are found."""
        self._source = source
        self._dialog = Dialog(_primary())
        self._answers: Answers | None = None  # the stored ones
        self._asking = False
        self._calibrating: Answers | None = None  # new ones, which are stored with their calibration
        self._message = self._logged = ""

    def run(self, crash_count: int) -> None:
        with suppress(GazeletError):
            application().setWindowIcon(QIcon(str(icon_path())))
        try:
            held = FileLock(profile_store.home() / "locks" / "app").acquire(blocking=False)
        except Timeout:
            detail = "Click its tab at the screen's edge, to pause it, set it up again or quit."
            self._tell("gazelet is running already", detail)
            return
        with held:
            going_on = self._start(crash_count)
            while going_on:
                going_on = self._attempt()

    def _start(self, crash_count: int) -> bool:
        self._message = "gazelet stopped, and has started again" * bool(crash_count)
        try:
            self._answers = load_answers()
        except GazeletError as error:
            self._tell("gazelet must be set up again", str(error))
        if self._answers and self._answers.program != app_command()[0]:  # it was moved, or downloaded again
            with suppress(GazeletError, OSError):  # the next start tries again
                renew()
                self._adopt(replace(self._answers, program=app_command()[0]))
        known = self._answers.camera.source if self._answers else None
        self._asking = not known or (self._source not in (None, known) and not crash_count)
        if crash_count >= RESTLESS_CRASHES:
            return self._wait("gazelet keeps stopping", f"The cause is noted in {log_path()}.", READING_S)
        return True

    def _attempt(self) -> bool:
        """Returns whether to go on."""
        dots_shown = False
        try:
            if self._asking:
                self._set_up()
            if not (answers := self._calibrating or self._answers):
                return False
            with connect_to(answers.camera, self._dialog) as client:
                if self._calibrating or not client.screen:
                    dots_shown = True
                    self._calibrate(client, answers)
                    return True
                self._asking = self._point(client, answers) == SET_UP
                return self._asking
        except (GazeletError, OSError) as error:
            if dots_shown and self._calibrating and self._answers:
                self._calibrating, self._message = None, "Nothing was changed"
                return True
            if isinstance(error, CancelledError):
                problem = "It was stopped before it was ready."
            else:
                problem = str(error)
            # The dots fill the screen, so they must leave time to use it.
            return self._wait("gazelet cannot point yet", problem, PATIENCE_S if dots_shown else RETRY_S)

    def _set_up(self) -> None:
        self._asking = False
        self._try_entry(add_to_launcher)
        try:
            setup = Questions(self._dialog, self._source, PATIENCE_S if self._answers else math.inf).ask()
        except CancelledError:
            return
        self._try_entry(lambda: start_at_login(setup.at_login))
        self._calibrating = setup.answers if setup.calibrates else None
        if not setup.calibrates:
            self._adopt(setup.answers)

    def _try_entry(self, write: Callable[[], None]) -> None:
        try:
            write()
        except (GazeletError, OSError) as error:
            self._tell("You may have to open gazelet as you did now", str(error))

    def _adopt(self, answers: Answers) -> None:
        self._answers, self._calibrating = answers, None
        save_answers(answers)

    def _calibrate(self, client: Client, answers: Answers) -> None:
        monitor, path = _monitor(answers.monitor, None), client.profile_path()
        old = usable_profile(path)
        self._dialog.hide()
        with profile_store.locked(path), open_window_display(client, monitor) as display:
            start = SampleSet(answers.method, display.screen, ())
            draft = Draft(start, old.eyes if old else "auto", "standard", answers.head_movement, monitor.name)
            attempts = CalibrationSession(display, path, force=not client.screen).attempts(draft)
            if next(attempts).adopted:
                self._adopt(answers)
            with suppress(GazeletError):  # a repeat that fails leaves the first one in use
                for attempt in attempts:
                    if attempt.adopted:
                        self._adopt(answers)
        if self._calibrating:
            self._message = "The old calibration stays in use"
            self._adopt(self._answers or answers)

    def _point(self, client: Client, answers: Answers) -> str:
        path = path_in_use(client)
        monitor = _monitor(answers.monitor, None if client.info.simulated_screen else client.screen)
        session = MouseSession(client, monitor, path, {}, self._log)
        session.offer_set_up(self._message, answers.head_movement)
        return session.run(None, self._make_way)

    def _make_way(self) -> None:
        """No sooner than pointing starts: a window that came back at every try would take the keyboard."""
        self._dialog.hide()
        self._message = self._logged = ""

    def _wait(self, title: str, problem: str, seconds: float) -> bool:
        """Returns whether to go on."""
        self._log(problem)
        keys = {AGAIN: "It also tries by itself", SET_UP_AGAIN: "With this camera or another", QUIT: ""}
        self._dialog.move_to(self._dialog.monitor if self._dialog.monitor in monitors() else _primary())
        answer = QUIT
        with suppress(CancelledError):
            answer = self._dialog.ask(Question(title, problem, keys), seconds)
        if answer == QUIT:
            with suppress(CancelledError):
                answer = self._dialog.ask(Question("Quit?", QUIT_WARNING, {STAY: "", QUIT: ""}), READING_S)
        self._asking = answer == SET_UP_AGAIN
        return answer != QUIT

    def _tell(self, title: str, detail: str) -> None:
        self._log(f"{title}. {detail}")
        with suppress(CancelledError):
            self._dialog.ask(Question(title, detail, {"OK": ""}), READING_S)

    def _log(self, message: str) -> None:
        if message != self._logged:
            self._logged = message
            log(message)


def _primary() -> Monitor:
    return max(monitors(), key=lambda each: each.primary)


def _monitor(name: str, calibrated: Screen | None) -> Monitor:
    try:
        return choose_monitor(monitors(), None, name, calibrated)
    except GazeletError as error:
        raise GazeletError(
            "The screen that the camera is on is missing. Switch it on, or plug it in."
        ) from error
