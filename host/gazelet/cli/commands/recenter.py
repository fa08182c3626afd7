"""Correct for slipped spectacles, from one target in 2 seconds."""

from gazelet.calibration.procedure import path_in_use, recenter
from gazelet.cli.open_display import open_display
from gazelet.cli.options import MonitorOption, ProfileOption, SourceOption
from gazelet.cli.results import describe_error
from gazelet.client.client import connect
from gazelet.errors import GazeletError
from gazelet.storage.profile import load_profile


def command(
    source: SourceOption = None, profile: ProfileOption = None, monitor: MonitorOption = None
) -> None:
    """Correct for slipped spectacles, from one target in 2 seconds. A second target checks the result."""
    with connect(source, lockstep=True) as client:
        path = path_in_use(client, profile) or client.profile_path()
        client.try_profile(load_profile(path))
        with open_display(client, monitor, path) as display:
            correction = recenter(client, path, display.show, display.busy)
            before = describe_error(correction.before.mean) if correction.before else "beyond measuring"
            after = describe_error(correction.after.mean)
            if not correction.adopted:
                display.inform("Nothing was changed", "The correction did not fit the second dot.")
                raise GazeletError(
                    f"Nothing was changed: the error at a second target is {before}, and would be {after}. "
                    "Try again, looking at both dots, or calibrate."
                )
            print(f"The error at a second target was {before}, and is {after}.", flush=True)
            display.inform("Recentered", f"The second dot was missed by {correction.after.mean.px:.0f} px.")
