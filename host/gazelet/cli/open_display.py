"""Where a command shows its targets: in a window, or nowhere for a simulated person."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from gazelet.calibration.choreography import Choreography, Cue
from gazelet.calibration.display import CalibrationDisplay, OnCue, Result
from gazelet.calibration.presenting import require_watcher
from gazelet.cli.progress import progress
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.records.monitor import Monitor, choose_monitor
from gazelet.storage.profile import usable_profile
from gazelet.training.samples import TargetSample


class ProgressDisplay(CalibrationDisplay):
    def run(self, choreography: Choreography, on_cue: OnCue) -> Iterator[TargetSample]:
        with progress(f"Targets ({choreography.plan.name})", len(choreography.plan.steps)) as update:

            def report(cue: Cue) -> None:
                update(cue.index)
                on_cue(cue)

            yield from super().run(choreography, report)

    def busy(self, caption: str, work: Callable[[], Result]) -> Result:
        with progress(caption):
            return work()


def open_display(
    client: Client,
    monitor: str | None = None,
    path: Path | None = None,
    *,
    paced: bool = False,
    guided: bool = True,
) -> AbstractContextManager[CalibrationDisplay]:
    """Call on the main thread. A simulated person gets a window only where a monitor is named.

    `monitor` defaults to that of the profile at `path`.
    """
    require_watcher(client)
    if client.info.simulated_screen and not monitor:
        return nullcontext(ProgressDisplay(client, client.info.simulated_screen))
    chosen = find_monitor(client, monitor, path)
    from gazelet.ui.window_display import open_window_display

    return open_window_display(client, chosen, paced=paced, guided=guided)


def require_qt() -> None:
    try:
        import gazelet.ui.desktop  # noqa: F401
    except ImportError as error:
        raise GazeletError(
            f"Qt cannot be loaded: {error}. "
            "On Debian and Ubuntu, run `sudo apt install libegl1 libxcb-cursor0`."
        ) from error


def find_monitor(
    client: Client, asked: str | None, path: Path | None = None, *, any_will_do: bool = False
) -> Monitor:
    """This loads Qt."""
    require_qt()
    from gazelet.ui.desktop import monitors

    present = monitors()
    if not asked and (any_will_do or client.info.simulated_screen):
        return max(present, key=lambda each: each.primary)
    profile = usable_profile(path) if path else None
    # While a method is on trial there is no screen in use: the old one is a hint, and no requirement.
    return choose_monitor(present, asked, profile.monitor if profile else "", client.screen)
