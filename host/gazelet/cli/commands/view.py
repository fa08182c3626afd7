"""Show what the camera sees and where the gaze falls."""

from contextlib import suppress

from gazelet.calibration.display import CancelledError
from gazelet.calibration.procedure import path_in_use
from gazelet.cli.open_display import find_monitor
from gazelet.cli.options import MethodOption, MonitorOption, ProfileOption, SecondsOption, SourceOption
from gazelet.client.client import connect


def command(
    source: SourceOption = None,
    profile: ProfileOption = None,
    method: MethodOption = None,
    monitor: MonitorOption = None,
    seconds: SecondsOption = None,
) -> None:
    """Show what the camera sees and where the gaze falls. It needs no calibration.

    To leave, look at Close, shut your eyes for 3 seconds, or press Esc.
    """
    with connect(source, profile=profile, method=method) as client, suppress(CancelledError):
        chosen = find_monitor(client, monitor, path_in_use(client, profile), any_will_do=not client.screen)
        from gazelet.ui.live_view import show_live_view
        from gazelet.ui.window import open_window

        with open_window(client, chosen) as window:
            show_live_view(window, seconds)
