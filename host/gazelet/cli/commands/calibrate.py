"""Teach the tracker your eyes, check it on fresh targets, and store it."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gazelet import shelf
from gazelet.calibration.plans import PLAN_NAMES, calibration_plan
from gazelet.calibration.procedure import Outcome, adopt, calibrate
from gazelet.cli.options import (
    DistanceOption,
    EyesOption,
    MethodOption,
    ProfileOption,
    ScreenMmOption,
    ScreenOption,
    SourceOption,
    StillHeadOption,
    choose_screen,
    one_of,
)
from gazelet.cli.results import describe_error, describe_evaluation, describe_training
from gazelet.cli.stage import Stage
from gazelet.client import connect
from gazelet.errors import GazeletError
from gazelet.profile import load_profile, load_samples, require_same_method, require_same_screen
from gazelet.training.samples import SampleSet
from gazelet_firmware.reading import METHODS


def command(
    source: SourceOption = None,
    profile: ProfileOption = None,
    method: MethodOption = None,
    plan: Annotated[str, typer.Option(callback=one_of(PLAN_NAMES), help=", ".join(PLAN_NAMES))] = "standard",
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    eyes: EyesOption = None,
    still_head: StillHeadOption = False,
    add: Annotated[bool, typer.Option("--add", help="Add to the profile's samples.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Keep the result even if it is worse.")] = False,
) -> None:
    with connect(source, method=METHODS[0], lockstep=True) as client:
        stage, path = Stage(client), client.profile_path(profile)
        old = load_profile(path) if add else None
        with suppress(GazeletError):  # a missing or damaged profile is the very reason to calibrate
            old = old or load_profile(path)
        known = client.info.simulated_screen or (old.screen if old else client.info.screen)
        chosen = choose_screen(screen, screen_mm, known)
        start = SampleSet(method or (old.method if old else METHODS[0]), chosen, (), distance_mm)
        if add and old:
            require_same_method(old.method, method)
            require_same_screen(old.screen, chosen, "This calibration")
            start = replace(start, samples=load_samples(path))
        steps = calibration_plan(plan, head_movement=not still_head)
        outcome = calibrate(client, start, steps, stage.show, eyes or (old.eyes if old else "auto"), old)
        print(describe_training(outcome.learned.training))
        print(f"\nOn fresh targets: {describe_evaluation(outcome.evaluation)}\n")
        if outcome.worse and (old or client.info.model_id) and not force:
            raise GazeletError(_set_aside(path, outcome))
        adopt(client, path, outcome.learned)
        print(f"Saved {path}" + ("" if client.local else " and stored it on the device"))


def _set_aside(path: Path, outcome: Outcome) -> str:
    aside = path.with_stem(f"{path.stem}-worse")
    shelf.keep(aside, outcome.learned.profile, outcome.learned.samples)
    old = outcome.old_evaluation
    why = f"it missed the same targets by {describe_error(old.mean)}" if old else "the new one is poor"
    return (
        f"The old calibration stays in use, since {why}. The new one is {aside}. Try again, or use --force."
    )
