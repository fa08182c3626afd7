"""Calibration in the full-screen window."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from PySide6.QtCore import QRectF

from gazelet.analysis.evaluation import Evaluation
from gazelet.calibration.choreography import Choreography
from gazelet.calibration.display import CalibrationDisplay, CancelledError, OnCue, Result
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.pointer.gestures import ShutEyes
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet.training.samples import TargetSample
from gazelet.ui.canvas import MUTED, Canvas
from gazelet.ui.guide import STARTING, guide
from gazelet.ui.result import show_result
from gazelet.ui.screen_size import ask_size
from gazelet.ui.targets import Targets
from gazelet.ui.window import NEXT, Window, open_window, paint_message

INFORM_S = 2.0
RETRY_S = 20.0


class WindowDisplay(CalibrationDisplay):
    def __init__(self, window: Window, *, paced: bool, guided: bool) -> None:
        super().__init__(window.client, window.client.info.simulated_screen or window.monitor.screen)
        self.window = window
        self.monitor = window.monitor
        self._paced = paced
        self._guide_due = guided

    def run(self, choreography: Choreography, on_cue: OnCue) -> Iterator[TargetSample]:
        targets = Targets(self.window, choreography, self._paced, on_cue)
        if self._guide_due:
            self._guide_due = False
            guide(self.window, STARTING)
        while not choreography.done:
            try:
                yield from super().run(choreography, targets.draw)
            except DeviceLostError as error:
                choreography.pause()
                self.window.await_device(error)

    def measured(self, screen: Screen) -> Screen:
        return screen if screen.width_mm else ask_size(self.window, screen)

    def busy(self, caption: str, work: Callable[[], Result]) -> Result:
        return self.window.busy(caption, work)

    def conclude(self, evaluation: Evaluation, note: str, others: Sequence[str] = ()) -> str:
        # All is saved by now, so whatever ends this screen only says "done".
        with suppress(CancelledError, DeviceLostError):
            return show_result(self.window, evaluation, note, others)
        return ""

    def inform(self, title: str, detail: str) -> None:
        with suppress(CancelledError):
            self.window.tell(title, detail, INFORM_S)

    def offer_retry(self, problem: str) -> bool:
        shut_eyes = ShutEyes()
        for tick in self.window.ticks():
            self.window.present("That did not work", partial(_paint_retry, problem, tick.elapsed_s))
            if any(map(shut_eyes.completed, tick.samples)) or NEXT in self.window.take_pressed():
                self._guide_due = True
                return True
            if tick.elapsed_s >= RETRY_S:
                break
        return False


@contextmanager
def open_window_display(
    client: Client, monitor: Monitor, *, paced: bool = False, guided: bool = True
) -> Iterator[WindowDisplay]:
    """When `paced`, each target waits for a helper. When `guided`, the positioning guide comes first."""
    client.stream(calibrating=True)
    try:
        with open_window(client, monitor) as window:
            yield WindowDisplay(window, paced=paced, guided=guided)
    finally:
        with suppress(GazeletError):
            client.stream()


def _paint_retry(problem: str, elapsed_s: float, canvas: Canvas) -> None:
    paint_message(canvas, "That did not work", problem)
    canvas.text(QRectF(200, 720, 1200, 50), "To try again, shut your eyes for 3 seconds.", 32, bold=True)
    canvas.bar(QRectF(600, 810, 400, 10), 1 - elapsed_s / RETRY_S, MUTED)
    canvas.footnote("For a helper: Enter tries again, Esc stops.")
