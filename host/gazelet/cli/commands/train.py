"""Make a profile from recordings, or from videos of dots."""

from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer

from gazelet.calibration.learning import Learned, add_session, learn
from gazelet.cli import options
from gazelet.cli.footage import Footage, TargetsOption, measure, open_footage
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.progress import progress
from gazelet.cli.results import describe_training
from gazelet.errors import GazeletError
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples, require_same_method, require_same_screen
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.method_table import METHODS


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="Recordings with targets, or videos.")
    ],
    method: options.MethodOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The profile's file. Left out: the one added to, or the current one.")
    ] = None,
    add: Annotated[
        str | None, typer.Option(metavar="PROFILE", help="Also learn from this profile's samples.")
    ] = None,
    eyes: options.EyesOption = None,
    targets: TargetsOption = None,
    offset_s: options.OffsetOption = None,
    screen: options.ScreenOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    force: ForceOption = False,
) -> None:
    base_path = profile_store.locate(add) if add else None
    known = load_profile(base_path).screen if base_path and targets else None
    recordings = open_footage(folders, targets, offset_s, screen, screen_mm, distance_mm, known)
    require_replaceable(out, "a profile", force, (file for each in recordings for file in each.files))
    path = out or profile_store.locate(add)
    in_place = base_path is not None and base_path.resolve() == path.resolve()
    inputs = b"\0".join(bytes(each.resolve()) for each in (*folders, *(targets or ()), base_path) if each)
    origin = "" if in_place else sha256(inputs).hexdigest()[:16]
    with nullcontext() if out and not in_place else profile_store.locked(path, wait=True):
        if not (force or in_place):
            _require_derived(path, None if out else origin)
        learned = _learn(recordings, base_path, method, eyes, screen_mm, distance_mm)
        profile = replace(learned.profile, notes={"trained_from": origin} if origin else {})
        profile_store.save(path, profile, learned.samples)
    print(describe_training(learned.training))
    print(f"Saved {path}")


def _require_derived(path: Path, origin: str | None) -> None:
    """Only what `train` can make again is replaced: from the same recordings, unless the file was named."""
    if path.is_file() and path.stat().st_size:
        stored = profile_store.trained_from(path)
        if not stored or origin not in (None, stored):
            raise GazeletError(
                f"{path} holds another calibration, which would be lost. "
                "Name a new file with --out, add to this one with --add, or replace it with --force."
            )


def _learn(
    recordings: list[Footage],
    path: Path | None,
    method: str | None,
    eyes: str | None,
    screen_mm: str | None,
    distance_mm: float | None,
) -> Learned:
    if path:
        base = load_profile(path)
        require_same_method(base.method, method)
        sample_set = SampleSet(base.method, base.screen, load_samples(path), base.distance_mm, base.model)
        eyes = eyes or base.eyes
    else:
        first = recordings[0]
        sample_set = SampleSet(method or first.method or METHODS[0], first.screen, (), first.distance_mm)
    screen = options.choose_screen(None, screen_mm, sample_set.screen)
    sample_set = replace(sample_set, screen=screen, distance_mm=distance_mm or sample_set.distance_mm)
    for recording in recordings:
        require_same_screen(screen, recording.screen, str(recording.path))
    for recording in recordings:
        shown, _ = measure(recording, sample_set.method, eyes or "auto")
        sample_set = add_session(sample_set, shown)
    with progress("Training"):
        return learn(sample_set, eyes or "auto")
