"""Kills the device, and fills its disk, at every write of a profile, a setting and a firmware update.

The count is the most moments tried in each.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.peripheral.bundle import FIRMWARE, build_bundle
from gazelet.storage import profile_store
from gazelet_firmware.boards.pi import launch
from gazelet_firmware.boards.pi.slots import ENTRY_POINT, Slots, firmware_id
from gazelet_firmware.boards.pi.watchdog import Updates
from gazelet_firmware.device.file_store import FileStore
from support import fake_training

from .board import Board
from .campaign import Campaign, command
from .disk import interruptions
from .mutation import zipped

FULL_COUNT = 100_000


def run(campaign: Campaign, count: int) -> None:
    fake_training.install(campaign.patch)
    _upload_profile(campaign, campaign.folder / "profile", count)
    _update_firmware(campaign, campaign.folder / "firmware", count)


def _start(state: Path) -> Board:
    return Board(store=FileStore(str(state / "store")), live=False)


def _upload_profile(campaign: Campaign, state: Path, count: int) -> None:
    def use(name: str) -> str:
        return command("profiles", "use", name, "--source", "board", "--force")

    def stored() -> tuple[Any, ...]:
        device = _start(state).device
        return device.trackers.describe(), device.settings.values

    state.mkdir()
    campaign.patch.setattr("gazelet.client.client.open_transport", lambda *_, **__: _start(state))
    states = {}
    for name, eyes, left in (("new", "right", 0.5), ("old", "left", 0.0)):
        profile = fake_training.profile_for(shift=(left, 0), padding=20_000)
        profile_store.save(
            profile_store.path_of(name), replace(profile, eyes=eyes, notes={"area": {"area_left": left}}), ()
        )
        use(name)
        states[name] = stored()
    campaign.require(states["old"] != states["new"], "no profile was stored")
    for label, done in interruptions(campaign, "a profile upload", state, lambda: use("new"), count):
        allowed = [states["new"]] if done else states.values()
        campaign.require(stored() in allowed, "neither the old profile nor the new", label)
        campaign.require(not use("new") and stored() == states["new"], "a second upload failed", label)


def _update_firmware(campaign: Campaign, state: Path, count: int) -> None:
    """From the upload, through the restart, to keeping the new firmware. Nothing is compiled."""

    def running() -> str:
        slots = Slots(state)
        (campaign.folder / "starts").unlink(missing_ok=True)
        return firmware_id(slots.folder(launch.choose(slots, campaign.folder / "starts")))

    def update(bundle: bytes) -> str | None:
        board = _start(state)
        slots = Slots(state)
        board.device.add(Updates(board.device, slots, slots.active, campaign.folder / "starts"))
        try:
            with Client(board) as client:
                client.upload("firmware", bundle)
        except GazeletError as error:
            return str(error)
        try:
            running()
            Slots(state).confirm()
        except OSError:  # the launcher and the loop log it, and the old firmware returns
            return None
        return ""

    state.mkdir()
    campaign.patch.setattr(launch, "_compile", lambda folder: "")
    campaign.patch.setattr(launch.log, "disabled", True)
    campaign.patch.setattr("os.sync", lambda: None, raising=False)
    package = shutil.copytree(
        FIRMWARE, campaign.folder / FIRMWARE.name, ignore=shutil.ignore_patterns("__pycache__")
    )
    for text in (b"older", b"old"):
        update(zipped([(ENTRY_POINT, text), ("gazelet_firmware/gone.py", text)]))
    older = firmware_id(Slots(state).folder("a"))
    old, new, bundle = running(), firmware_id(package.parent), build_bundle(package)
    for label, done in interruptions(campaign, "a firmware update", state, lambda: update(bundle), count):
        if "full" in label:
            spare = Slots(state).folder("a")
            campaign.require(
                not spare.exists() or firmware_id(spare) in (older, new), "half an update is left", label
            )
        campaign.require(running() in ([new] if done else [old, new]), "neither firmware is whole", label)
