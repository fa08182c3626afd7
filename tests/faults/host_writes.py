"""Kills the host, and fills its disk, at every write of a profile and a recording, through the commands.

The count is the most moments tried in each.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.storage import profile_store
from gazelet.storage.log_reader import read_log
from gazelet.storage.profile import load_profile, load_samples, save_profile
from gazelet.storage.recording import read_recording
from support import fake_training

from .campaign import Campaign, command
from .disk import interruptions

FULL_COUNT = 100_000
GAZES = [(x, y) for x in (0.1, 0.9) for y in (0.1, 0.9)]


def run(campaign: Campaign, count: int) -> None:
    fake_training.install(campaign.patch)
    for write in (_train, _record, _log):
        (folder := campaign.folder / write.__name__).mkdir()
        write(campaign, folder, count)


def _train(campaign: Campaign, folder: Path, count: int) -> None:
    """Three recordings of different lengths tell the three profiles apart."""

    def train(frames_each: int) -> str:
        return command("train", folder / str(frames_each), "--force")

    def frames_each(path: Path) -> int | None:
        with suppress(GazeletError):
            return len(load_samples(path)) // len(GAZES) if load_profile(path) else None
        return None

    for length in (older := 2, old := 3, new := 4):
        fake_training.write_recording(folder / str(length), GAZES, length)
    train(older)
    train(old)
    path = profile_store.locate(None)
    save_profile(path, replace(load_profile(path), notes={}), load_samples(path))  # as if it were calibrated
    for label, done in interruptions(campaign, "a profile", profile_store.home(), lambda: train(new), count):
        kept = frames_each(path), frames_each(profile_store.sidecar(path, profile_store.PREVIOUS))
        allowed = [(new, old)] if done else [(old, older), (new, old)] + [(old, old)] * ("kills" in label)
        campaign.require(kept in allowed, "a profile or its earlier copy was lost", (label, kept))
        command("profiles", "delete", path.stem)
        campaign.require(
            not any(profile_store.folder().iterdir()), "pictures of the eyes outlast deleting", label
        )


def _record(campaign: Campaign, folder: Path, count: int) -> None:
    def record() -> str:
        return command("record", folder / "new", "--source", "sim", "--plan", "validation")

    def frames() -> list[object]:
        return [(row, row.file.read_bytes()) for row in read_recording(folder / "new").rows]

    campaign.patch.setattr("support.fakes.FRAME_NS", 500_000_000)  # which keeps the recording short
    campaign.require(not record(), "nothing was recorded")
    whole = frames()
    (folder / "new").rename(campaign.folder / "whole")
    for label, done in interruptions(campaign, "a recording", folder, record, count):
        begun_count = len(list(folder.glob("new/frames/*")))
        try:
            kept = frames()
        except GazeletError as error:
            campaign.require(begun_count <= 1, "a recording does not open", (label, error))
            continue
        campaign.require(kept == whole[: len(kept)], "a recording is misread", label)
        campaign.require(len(kept) >= (len(whole) if done else begun_count - 1), "frames were lost", label)


def _log(campaign: Campaign, folder: Path, count: int) -> None:
    """Its own thread writes a log, which no exception here could stop, so only the disk fills."""
    path, profile = folder / "gaze.csv", profile_store.path_of("ada")
    profile_store.save(profile, fake_training.profile_for(), ())

    def record() -> str:
        return command("record", path, "--source", "sim", "--profile", profile, "--seconds", 0.1)

    def track() -> str:
        return command("track", "--source", "sim", "--profile", profile, "--seconds", 0.1, "--out", path)

    for what, write in (("a gaze log", record), ("tracking to a file", track)):
        path.unlink(missing_ok=True)
        for label, _ in interruptions(campaign, what, folder, write, count, kill=False):
            with suppress(GazeletError):  # it has no samples
                log = read_log(path, lambda _: fake_training.SCREEN, ("time_s", "raw_x", "raw_y"))
                campaign.require(set(log.columns["raw_y"]) == {240}, f"{what} is misread", label)
