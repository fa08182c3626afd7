"""Correct for slipped spectacles or a knocked camera, from one dot in 2 seconds."""

from typing import Annotated

import typer

from gazelet.calibration.procedure import path_in_use, require_held
from gazelet.calibration.recentering import recenter
from gazelet.cli.open_display import open_display
from gazelet.cli.options import MonitorOption, ProfileOption, SourceOption
from gazelet.cli.results import describe_error
from gazelet.client.client import connect
from gazelet.errors import GazeletError
from gazelet.storage.profile import load_profile


def command(
    source: SourceOption = None,
    profile: ProfileOption = None,
    monitor: MonitorOption = None,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to the gaze as it was calibrated.")] = False,
) -> None:
    """Correct for slipped spectacles or a knocked camera, from one dot in 2 seconds.

    A second dot checks the result. If one dot is not enough, four more follow.
    """
    with connect(source, lockstep=True) as client:
        path = path_in_use(client, profile)
        if path or not client.info.model_id:
            path = path or client.profile_path()
            chosen = load_profile(path)
            require_held(client, path, chosen)
            client.try_profile(chosen)
        client.require_learning()
        if undo:
            client.correction = b""
            print("The gaze is as it was calibrated, with no correction.")
            return
        with open_display(client, monitor, path) as display:
            result = recenter(client, display.show)
            before, after = describe_error(result.before.mean), describe_error(result.after.mean)
            if not result.adopted:
                display.inform("Nothing was changed", "The correction did not fit the last dot.")
                raise GazeletError(
                    f"Nothing was changed: the error at the last dot is {before}, and would be {after}. "
                    "Try again, looking at each dot, or calibrate."
                )
            print(f"The error at the last dot was {before}, and is {after}.", flush=True)
            display.inform("Recentered", f"The last dot was missed by {result.after.mean.px:.0f} px.")
