"""Measure a profile's accuracy and precision on a recording or a video."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis.error_map import save_error_map
from gazelet.analysis.evaluation import evaluate
from gazelet.calibration.learning import replayed
from gazelet.cli import options
from gazelet.cli.footage import TargetsOption, measure, open_footage
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.results import describe_error, describe_evaluation
from gazelet.errors import GazeletError
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples, require_same_screen
from gazelet.storage.recording import Recording
from gazelet.training.samples import SETTLE_S


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="RECORDING", help="A recording with targets, or a video.")
    ],
    profile: options.ProfileOption = None,
    settle_s: Annotated[
        float, typer.Option("--settle", min=0, max=60, help="Seconds that the eye gets to reach a target.")
    ] = SETTLE_S,
    steadied: Annotated[bool, typer.Option("--steadied", help="Score filtered gaze, not raw.")] = False,
    targets: TargetsOption = None,
    offset_s: options.OffsetOption = None,
    screen_px: options.ScreenOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    picture: Annotated[Path | None, typer.Option(help="Save a map of the errors as this PNG.")] = None,
    as_json: options.JsonOption = False,
    force: ForceOption = False,
) -> None:
    path = profile_store.locate(profile)
    loaded = load_profile(path)
    (recording,) = open_footage([folder], targets, offset_s, screen_px, screen_mm, distance_mm, loaded.screen)
    require_replaceable(picture, "a map of errors", force, [path, *recording.files])
    require_same_screen(loaded.screen, recording.screen, str(folder))
    if steadied and recording.method:
        raise GazeletError(f"{folder} holds no pictures, so it has only raw gaze. Leave out --steadied.")
    screen = options.choose_screen(
        None, screen_mm, recording.screen if recording.screen.width_mm else loaded.screen
    )
    shown, offset_s = measure(recording, loaded)
    if recording.method:
        shown = replayed(loaded, shown)
    distance_mm = distance_mm or recording.distance_mm
    # Training derives a focal length from a distance.
    known = bool(loaded.distance_mm or (isinstance(recording, Recording) and recording.focal_px))
    evaluation = evaluate(shown, screen, distance_mm, settle_s=settle_s, steadied=steadied, lens_known=known)
    trained = {(sample.target_x, sample.target_y) for sample in load_samples(path)}
    trained_count = sum(result.target in trained for result in evaluation.targets)
    if picture:
        save_error_map(picture, evaluation, f"Mean error {describe_error(evaluation.mean)}")
    if as_json:
        offset = {} if offset_s is None else {"offset_s": round(offset_s, 3)}
        print(json.dumps(evaluation.summary() | {"trained_target_count": trained_count} | offset, indent=2))
        return
    print(describe_evaluation(evaluation))
    if trained_count:
        print(
            f"The profile was trained on {trained_count} of these targets, which flatters it. "
            "Record fresh ones with `gazelet record --plan validation`."
        )
