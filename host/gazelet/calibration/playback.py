"""A recording's frames as target samples, measured by the device loop."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from gazelet.calibration.recentering import confirm_target
from gazelet.calibration.video_offset import MAX_OFFSET_S
from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.records.sample import Sample
from gazelet.sources.files import FileCamera, Pictures, Video
from gazelet.storage.profile import Profile
from gazelet.storage.recording import Recording, Target
from gazelet.storage.video_tables import DotVideo
from gazelet.training.samples import TargetSample

MAX_OBSERVATION_BYTES = 65536


def method_of(tracking: str | Profile) -> str:
    return tracking if isinstance(tracking, str) else tracking.method


def play(recording: Recording, tracking: str | Profile, eyes: str = "auto") -> Iterator[Capture]:
    """One capture a row. `tracking` is a profile, or a method to measure the eyes with.

    Stored observations come back with no gaze: `learning.replayed` adds it.
    """
    if recording.method:
        yield from _stored_captures(recording, method_of(tracking))
        return
    pictures = Pictures.of_recording(recording)
    yield from _measure(pictures, tracking, eyes, observations=isinstance(tracking, str))


def play_video(video: DotVideo, tracking: str | Profile, eyes: str = "auto") -> Iterator[Capture]:
    """The frames that may have been taken while the dots were shown."""
    offset_s, slack_s = (0.0, MAX_OFFSET_S) if video.offset_s is None else (video.offset_s, 0.0)
    with closing(_measure(Video(video.path), tracking, eyes, observations=True)) as captures:
        for capture in captures:
            if capture.sample.time_s > video.times_s[-1] + offset_s + slack_s:
                return
            if capture.sample.time_s >= video.times_s[0] + offset_s - slack_s:
                yield capture


def target_samples_of(recording: Recording, captures: Iterable[Capture]) -> list[TargetSample]:
    return target_samples(((row.time_s, row.target) for row in recording.rows), captures)


def target_samples(
    targets: Iterable[tuple[float, Target]], captures: Iterable[Capture]
) -> list[TargetSample]:
    """`targets` has each capture's time and what was shown then."""
    collected = []
    showing, shown_s, shown = -1, 0.0, None
    for (time_s, target), capture in zip(targets, captures, strict=True):
        if target != shown:
            showing, shown_s, shown = showing + 1, time_s, target
        if target:
            collected.append(TargetSample(showing, time_s - shown_s, *target, *capture))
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
                confirm_target(client, frames)
                frames = []


def with_targets(recording: Recording) -> Recording:
    if not any(row.target for row in recording.rows):
        raise GazeletError(
            f"{recording.folder} has no targets. Record one with `gazelet record --plan standard`."
        )
    return recording


def _measure(
    camera: FileCamera, tracking: str | Profile, eyes: str, *, observations: bool
) -> Generator[Capture, None, None]:
    with connect(camera, method=method_of(tracking)) as client:
        if isinstance(tracking, Profile):
            client.try_profile(tracking)
        else:
            client.try_method(tracking, eyes)
        client.stream(observations=observations)
        yield from client.captures()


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
