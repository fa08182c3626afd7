"""Point, click, type and speak by eye."""

from contextlib import suppress
from typing import Annotated

import typer

from gazelet.calibration.procedure import path_in_use, require_held
from gazelet.cli.assignments import parse_assignments
from gazelet.cli.open_display import find_monitor
from gazelet.cli.options import MonitorOption, ProfileOption, SecondsOption, SourceOption
from gazelet.client.client import connect
from gazelet.errors import GazeletError
from gazelet.pointer.preferences import KEEP_EYE_PICTURES, Preferences
from gazelet.storage.profile import load_profile


def command(
    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Settings, such as dwell_s=0.8.")
    ] = None,
    source: SourceOption = None,
    profile: ProfileOption = None,
    monitor: MonitorOption = None,
    zoom: Annotated[
        bool | None, typer.Option(help="A first dwell magnifies. Left out: as last chosen by eye.")
    ] = None,
    learn: Annotated[bool, typer.Option(help="Let clicks, keys and words improve the tracking.")] = True,
    keep_eye_pictures: Annotated[
        bool | None,
        typer.Option(help="Keep small pictures of the eyes, to retrain on. Remembered, and at first off."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="Of the keyboard's words, such as fr. Left out: the system's.")
    ] = None,
    seconds: SecondsOption = None,
) -> None:
    """Point and click by eye. Rest on the tab at the screen's edge for the keyboard, other clicks and pause.

    A device stores the settings. With a webcam they last for this run, unless they are changed by eye.
    """
    changes = parse_assignments(assignments or [])
    with connect(source, profile=profile) as client, suppress(KeyboardInterrupt):
        if client.info.plays_file:
            raise GazeletError("A file's gaze would click at random. Watch it with `gazelet view`.")
        client.require_gaze()
        path = path_in_use(client, profile)
        if path and not client.local:
            # A device is a mouse only with the calibration that it stores.
            require_held(client, path, load_profile(path))
            client.end_trial()
        chosen = find_monitor(client, monitor, path)
        client.configure(**changes)
        if keep_eye_pictures is not None:
            if not path:
                raise GazeletError("Pictures go beside the profile, which this computer lacks. Import it.")
            Preferences(client, path).save({KEEP_EYE_PICTURES: keep_eye_pictures})
        from gazelet.ui.mouse.run import MouseSession

        given = {"zoom": zoom, "dwell_s": changes.get("dwell_s")}
        asked = {name: value for name, value in given.items() if value is not None}
        MouseSession(client, chosen, path, asked, typer.echo, learn, language).run(seconds)
