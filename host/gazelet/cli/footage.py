"""What `train` and `evaluate` read: recordings, or videos with tables of dots."""

import sys
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Annotated

import typer

from gazelet.calibration.playback import (
    method_of,
    play,
    play_video,
    target_samples,
    target_samples_of,
    with_targets,
)
from gazelet.calibration.video_offset import find_offset
from gazelet.cli.options import choose_screen
from gazelet.cli.progress import counted
from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.storage.profile import Profile
from gazelet.storage.recording import Recording, is_recording, read_recording
from gazelet.storage.video_tables import DotVideo, read_dot_video
from gazelet.training.samples import TargetSample

Footage = Recording | DotVideo
TargetsOption = Annotated[
    list[Path] | None,
    typer.Option("--targets", help="For a video: a CSV file with time_s, target_x and target_y of each dot."),
]


def open_footage(
    paths: Sequence[Path],
    tables: Sequence[Path] | None,
    offset_s: float | None,
    screen: str | None,
    screen_mm: str | None,
    distance_mm: float | None,
    known: Screen | None,
) -> list[Footage]:
    """Videos take the `tables` in order, or all the same one."""
    videos = [path for path in paths if path.is_file() and not is_recording(path)]
    if videos and (not tables or len(tables) not in (1, len(videos))):
        raise GazeletError(
            f"{videos[0]} is not a recording's folder. For a video, give its dots with --targets dots.csv: "
            "once for all videos, or once for each."
        )
    if missing := [path for path in paths if not path.exists()]:
        raise GazeletError(f"There is no file or folder {missing[0]}. Check its name.")
    if not videos and (tables or screen or offset_s is not None):
        raise GazeletError("--targets, --offset and --screen are for a video. A recording has its own.")
    dots = cycle(tables or ())
    return [
        read_dot_video(path, next(dots), choose_screen(screen, screen_mm, known), distance_mm, offset_s)
        if path in videos
        else with_targets(read_recording(path))
        for path in paths
    ]


def measure(
    footage: Footage, tracking: str | Profile, eyes: str = "auto"
) -> tuple[list[TargetSample], float | None]:
    """The frames that have a target and, for a video, the offset that was used."""
    label = f"Measuring {footage.path}"
    if isinstance(footage, Recording):
        played = counted(play(footage, tracking, eyes), label, len(footage.rows))
        return target_samples_of(footage, played), None
    captures, offset_s = list(counted(play_video(footage, tracking, eyes), label, None)), footage.offset_s
    if offset_s is None:
        offset_s, share = find_offset(footage, captures, method_of(tracking))
        print(
            f"{footage.path}: found an offset of {offset_s:+.2f} s, the video's time minus the table's. "
            f"The eyes explain {share:.0%} of the dots' movement there.",
            file=sys.stderr,
        )
    times_s = (capture.sample.time_s for capture in captures)
    shown = target_samples(((time_s, footage.target_at(time_s - offset_s)) for time_s in times_s), captures)
    if not shown:
        raise GazeletError(f"No dot of {footage.table} falls within {footage.path}. Check --offset.")
    return shown, offset_s
