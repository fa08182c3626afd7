"""A recording's frames as target samples, measured by the device loop."""

from collections.abc import Iterable, Iterator

from gazelet.calibration.recentering import look_at_target
from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.records.sample import Sample
from gazelet.sources.files import Pictures
from gazelet.storage.profile import Profile
from gazelet.storage.recording import Recording
from gazelet.training.samples import TargetSample

MAX_OBSERVATION_BYTES = 65536


def play(recording: Recording, tracking: str | Profile, eyes: str = "auto") -> Iterator[Capture]:
    """One capture a row. `tracking` is a profile, or a method to measure the eyes with.

    Stored observations come back with no gaze: `learning.replayed` adds it.
    """
    method = tracking if isinstance(tracking, str) else tracking.method
    if recording.method:
        yield from _stored_captures(recording, method)
        return
    with connect(Pictures.of_recording(recording), method=method) as client:
        if isinstance(tracking, Profile):
            client.try_profile(tracking)
        else:
            client.try_method(method, eyes)
            client.stream(observations=True)
        yield from client.captures()


def target_samples_of(recording: Recording, captures: Iterator[Capture]) -> list[TargetSample]:
    collected = []
    showing, shown_s, shown = -1, 0.0, None
    for row, capture in zip(recording.rows, captures, strict=True):
        if row.target != shown:
            showing, shown_s, shown = showing + 1, row.time_s, row.target
        if row.target:
            collected.append(TargetSample(showing, row.time_s - shown_s, *row.target, *capture))
    return collected


def learning_from(recording: Recording, client: Client, samples: Iterable[Sample]) -> Iterator[Sample]:
    """Passes on the recording's samples, and confirms each target once its last frame has gone by."""
    frames: list[TargetSample] = []
    rows = recording.rows
    for index, (row, sample) in enumerate(zip(rows, samples, strict=False)):
        yield sample
        if row.target:
            elapsed_s = sample.time_s - frames[0].sample.time_s if frames else 0.0
            frames.append(TargetSample(0, elapsed_s, *row.target, sample))
            if index + 1 == len(rows) or rows[index + 1].target != row.target:
                look, frames = look_at_target(frames), []
                client.confirm(*look[:3], duration_s=look.duration_s)


def require_targets(recording: Recording) -> None:
    if not any(row.target for row in recording.rows):
        raise GazeletError(
            f"{recording.folder} has no targets. Record one with `gazelet record --plan standard`."
        )


def _stored_captures(recording: Recording, method: str) -> Iterator[Capture]:
    if method != recording.method:
        raise GazeletError(
            f"{recording.folder} holds measurements for the method {recording.method}, not {method}. "
            "Use that method, or record again with --pictures, which suit every method."
        )
    for index, row in enumerate(recording.rows):
        with row.file.open("rb") as file:
            observation = file.read(MAX_OBSERVATION_BYTES)
        yield Capture(Sample(row.time_s, index, "uncalibrated" if observation else "eyes_lost"), observation)
