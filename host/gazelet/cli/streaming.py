"""A source's samples, for as long as a command was asked to run."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from gazelet.cli.progress import progress
from gazelet.cli.results import warn
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.records.sample import Sample
from gazelet.storage.profile import require_same_screen
from gazelet.storage.recording import read_recording

ROUNDING_S = 1e-6
DRIFTED = "The calibration has drifted, so gaze is unreliable. Run `gazelet recenter`, or check --profile."


def stream_samples(client: Client, seconds: float | None, *, show_progress: bool) -> Iterator[Sample]:
    return (capture.sample for capture in stream_captures(client, seconds, show_progress=show_progress))


def stream_captures(client: Client, seconds: float | None, *, show_progress: bool) -> Iterator[Capture]:
    """Until the source ends, or `seconds` after the first. Trouble goes to standard error."""
    total = seconds or client.info.camera.get("frame_count") or None
    start_s, reported, drifted = None, "", False
    with progress("Tracking", total) if show_progress else nullcontext(lambda _: None) as update:
        for count, capture in enumerate(client.captures(), 1):
            start_s = capture.sample.time_s if start_s is None else start_s
            elapsed_s = capture.sample.time_s - start_s
            if elapsed_s >= (seconds or math.inf) - ROUNDING_S:
                return
            if capture.sample.valid and capture.sample.drifted != drifted:
                drifted = capture.sample.drifted
                warn(DRIFTED if drifted else "The calibration fits again.")
            if client.problem != reported:
                reported = client.problem
                warn(reported or "The camera works again.")
            yield capture
            update(elapsed_s if seconds else count)


def learning_from_targets(client: Client, source: str | None, samples: Iterator[Sample]) -> Iterator[Sample]:
    # Imported late, so that talking to a device does not load OpenCV.
    from gazelet.calibration.playback import learning_from, with_targets

    if not (source and client.info.plays_file):
        raise GazeletError("--learn needs targets to learn from. Give a recording as --source.")
    recording = with_targets(read_recording(Path(source)))
    require_same_screen(client.require_gaze(), recording.screen, str(recording.folder))
    return learning_from(recording, client, samples)
