"""What a calibration needs from whatever shows it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from gazelet.analysis.evaluation import Evaluation
from gazelet.calibration.choreography import Choreography, Cue
from gazelet.calibration.plans import Plan
from gazelet.calibration.presenting import perform, require_watcher
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet.training.samples import TargetSample

Result = TypeVar("Result")
OnCue = Callable[[Cue], None]

AGAIN = "Start again"


class CancelledError(GazeletError):
    """The user or a helper cancelled."""


class CalibrationDisplay:
    """It draws with `draw`, and a simulated person needs none. `on_cue` sees each redraw."""

    monitor: Monitor | None = None

    def __init__(self, client: Client, screen: Screen, draw: OnCue = lambda _: None) -> None:
        require_watcher(client)
        self.client = client
        self.screen = screen
        self._draw = draw

    def show(self, plan: Plan, screen: Screen, on_cue: OnCue = lambda _: None) -> list[TargetSample]:
        choreography = Choreography(plan, screen)
        for _ in self.run(choreography, on_cue):
            pass
        return choreography.collected

    def perform(self, plan: Plan, screen: Screen, on_cue: OnCue = lambda _: None) -> Iterator[TargetSample]:
        """Yields each sample as it comes, even of a target that later starts again."""
        return self.run(Choreography(plan, screen), on_cue)

    def run(self, choreography: Choreography, on_cue: OnCue) -> Iterator[TargetSample]:
        def draw(cue: Cue) -> None:
            on_cue(cue)
            self._draw(cue)

        return perform(self.client, choreography, draw)

    def measured(self, screen: Screen) -> Screen:
        """The screen with its physical size, if that can be found out."""
        return screen

    def busy(self, caption: str, work: Callable[[], Result]) -> Result:
        return work()

    def conclude(self, evaluation: Evaluation, note: str, others: Sequence[str] = ()) -> str:
        """Returns one of the `others` if that is what the person wants next."""
        return ""

    def inform(self, title: str, detail: str) -> None:
        """Shows a message for a few seconds."""

    def offer_retry(self, problem: str) -> bool:
        return False
