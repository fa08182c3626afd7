"""Teach the tracker your eyes, check it on fresh targets, and store it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gazelet.calibration.calibration_session import Attempt, CalibrationSession
from gazelet.calibration.draft import Draft, drafted_count, load_draft
from gazelet.calibration.plans import PLAN_NAMES
from gazelet.cli import options
from gazelet.cli.open_display import open_display
from gazelet.cli.overwrite import require_replaceable
from gazelet.cli.results import describe_error, describe_evaluation, describe_training
from gazelet.client.client import connect
from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.storage.profile import (
    Profile,
    load_profile,
    load_samples,
    require_same_method,
    require_same_screen,
    usable_profile,
)
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.method_table import METHODS, follows_head


def command(
    source: options.SourceOption = None,
    profile: options.ProfileOption = None,
    method: options.MethodOption = None,
    plan: Annotated[
        str, typer.Option(callback=options.one_of(PLAN_NAMES), help=", ".join(PLAN_NAMES))
    ] = "standard",
    monitor: options.MonitorOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    eyes: options.EyesOption = None,
    still_head: options.StillHeadOption = False,
    paced: options.PacedOption = False,
    add: Annotated[bool, typer.Option("--add", help="Add to the profile's samples.")] = False,
    weak: Annotated[bool, typer.Option("--weak", help="Redo only the profile's weak targets.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with one that was stopped.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Keep the result even if it is worse.")] = False,
) -> None:
    if add + weak + resume > 1:
        raise GazeletError("Choose one of --add, --weak and --resume.")
    with (
        connect(source, method=METHODS[0], lockstep=True) as client,
        profile_store.locked(path := client.profile_path(profile)),
    ):
        if path.parent != profile_store.folder():  # the store keeps a backup of whatever it replaces
            require_replaceable(path, "a profile", force)
        old = load_profile(path) if add or weak else usable_profile(path)
        draft = load_draft(path) if resume else None
        earlier = draft.sample_set if draft else _samples(path, old, weak) if old and (add or weak) else None
        if earlier:
            require_same_method(earlier.method, method)
        with open_display(client, monitor or (draft and draft.monitor) or None, path, paced=paced) as display:
            name = display.monitor.name if display.monitor else ""
            screen = options.choose_screen(None, screen_mm, _with_known_size(display.screen, old, name))
            if earlier:
                require_same_screen(earlier.screen, screen, "This calibration")
            if not draft:
                screen = earlier.screen if earlier and not screen_mm else display.measured(screen)
                start = earlier or SampleSet(method or (old.method if old else METHODS[0]), screen, ())
                start = replace(start, screen=screen, distance_mm=distance_mm or start.distance_mm)
                still_head |= not follows_head(start.method, plan)
                moving = not still_head and (old.head_movement if old and weak else True)
                draft = Draft(start, eyes or (old.eyes if old else "auto"), plan, moving)
            session = CalibrationSession(display, path, force=force)
            attempts = session.attempts(
                replace(draft, monitor=name), old.weak_places if old and weak else None
            )
            try:
                rejections = [_report(attempt, client.local) for attempt in attempts]
            except GazeletError as error:
                advice = " Go on from here with `gazelet calibrate --resume`." * bool(drafted_count(path))
                raise GazeletError(f"{error} The profile is as it was last saved.{advice}") from error
    if all(rejections):
        raise GazeletError(rejections[-1])


def _samples(path: Path, old: Profile, weak: bool) -> SampleSet:
    samples = load_samples(path)
    if not samples:
        raise GazeletError(
            f"{path} holds no samples to add to. Export it with --samples, or calibrate afresh."
        )
    if weak and not old.weak_places:
        raise GazeletError(f"{path.stem} has no weak targets. Use --add to teach it more.")
    return SampleSet(old.method, old.screen, samples, old.distance_mm, old.model)


def _with_known_size(screen: Screen, old: Profile | None, monitor: str) -> Screen:
    """A size that was once typed for this monitor is not asked for again."""
    if old and old.screen.width_mm and old.monitor == monitor != "":
        return old.screen if old.screen.size_px == screen.size_px and not screen.width_mm else screen
    return screen


def _report(attempt: Attempt, local: bool) -> str:
    """Prints the result. Returns the reason if it was rejected."""
    outcome, old = attempt.outcome, attempt.outcome.old_evaluation
    print(describe_training(outcome.learned.training))
    print(f"\nOn fresh targets: {describe_evaluation(outcome.evaluation)}\n", flush=True)
    if attempt.adopted:
        print(f"Saved {attempt.path}" + ("" if local else " and stored it on the device"), flush=True)
        return ""
    why = f"it missed the same targets by {describe_error(old.mean)}" if old else "the new one is poor"
    return (
        f"The old calibration stays in use, since {why}. The new one is {attempt.path}. "
        "Try again, or use --force."
    )
