"""Make a profile from recordings."""

from pathlib import Path
from typing import Annotated

import typer

from gazelet.calibration.learning import add_session, learn
from gazelet.calibration.playback import play, require_targets, target_samples_of
from gazelet.cli.input_files import recording_files, require_other_file
from gazelet.cli.options import EyesOption, MethodOption
from gazelet.cli.progress import counted, progress
from gazelet.cli.results import describe_training
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples, require_same_method, require_same_screen
from gazelet.storage.recording import read_recording
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.method_table import METHODS


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="RECORDING...", help="Recordings with targets.")],
    method: MethodOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The profile's file. Left out: the one added to, or the current one.")
    ] = None,
    add: Annotated[
        str | None, typer.Option(metavar="PROFILE", help="Also learn from this profile's samples.")
    ] = None,
    eyes: EyesOption = None,
) -> None:
    recordings = [read_recording(folder) for folder in folders]
    require_other_file(out, recording_files(*recordings))
    path = profile_store.locate(add)
    if add:
        base = load_profile(path)
        require_same_method(base.method, method)
        sample_set = SampleSet(base.method, base.screen, load_samples(path), base.distance_mm, base.model)
        eyes = eyes or base.eyes
    else:
        first = recordings[0]
        sample_set = SampleSet(method or first.method or METHODS[0], first.screen, (), first.distance_mm)
    for recording in recordings:
        require_targets(recording)
        require_same_screen(sample_set.screen, recording.screen, str(recording.folder))
    for recording in recordings:
        captures = play(recording, sample_set.method, eyes or "auto")
        looks = target_samples_of(
            recording, counted(captures, f"Measuring {recording.folder}", len(recording.rows))
        )
        sample_set = add_session(sample_set, looks)
    with progress("Training"):
        learned = learn(sample_set, eyes or "auto")
    profile_store.keep(out or path, learned.profile, learned.samples)
    print(describe_training(learned.training))
    print(f"Saved {out or path}")
