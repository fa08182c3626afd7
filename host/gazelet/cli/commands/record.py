"""Record frames and targets, to train or evaluate on later."""

from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from gazelet.calibration.plans import PLAN_NAMES, Plan, calibration_plan, validation_plan
from gazelet.cli.options import (
    DistanceOption,
    MethodOption,
    ScreenMmOption,
    ScreenOption,
    SecondsOption,
    SourceOption,
    StillHeadOption,
    choose_screen,
    one_of,
)
from gazelet.cli.stage import Stage
from gazelet.cli.taking import take_captures
from gazelet.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.recording import RecordingWriter
from gazelet.screen import Screen
from gazelet_firmware.reading import METHODS

PLANS = (*PLAN_NAMES, "validation", "none")
Shot = tuple[Capture, tuple[float, float] | None]


def command(
    folder: Annotated[Path, typer.Argument(help="A new folder for the recording.")],
    source: SourceOption = None,
    plan: Annotated[str, typer.Option(callback=one_of(PLANS), help=", ".join(PLANS))] = "standard",
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Store whole pictures, which suit every method.")
    ] = False,
    method: MethodOption = None,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    still_head: StillHeadOption = False,
    seconds: SecondsOption = None,
) -> None:
    """Record frames and targets, to train or evaluate on later.

    Without --pictures only what was measured of the eyes is stored. Ctrl-C keeps what there is.
    """
    if seconds and plan != "none":
        raise GazeletError("A plan sets its own length. Use --seconds with --plan none.")
    with connect(source, method=method or METHODS[0], lockstep=plan != "none" or bool(seconds)) as client:
        chosen = choose_screen(screen, screen_mm, client.info.simulated_screen or client.info.screen)
        writer = RecordingWriter(folder, chosen, distance_mm, "" if pictures else client.method)
        tap = None
        if pictures:
            from gazelet.sources.picture_tap import PictureTap  # loads OpenCV

            tap = PictureTap.on(client.connection.transport)
        shots = (
            _free(client, seconds) if plan == "none" else _planned(client, _plan(plan, still_head), chosen)
        )
        start_s = None
        with suppress(KeyboardInterrupt), closing(shots):
            for (sample, observation), target in shots:
                content = tap.take(sample.sequence) if tap else observation
                if content is not None:
                    start_s = sample.time_s if start_s is None else start_s
                    writer.add(content, sample.time_s - start_s, target, tap.focal_px if tap else None)
    print(f"Recorded {writer.count} frames in {folder}")


def _plan(name: str, still_head: bool) -> Plan:
    if name != "validation":
        return calibration_plan(name, head_movement=not still_head)
    return validation_plan(step.place for other in PLAN_NAMES for step in calibration_plan(other).steps)


def _planned(client: Client, plan: Plan, screen: Screen) -> Generator[Shot, None, None]:
    for look in Stage(client).perform(plan, screen):
        yield Capture(look.sample, look.observation), (look.target_x_px, look.target_y_px)


def _free(client: Client, seconds: float | None) -> Generator[Shot, None, None]:
    client.stream(observations=True)
    for capture in take_captures(client, seconds, show_progress=True):
        yield capture, None
