"""Fuzzes the firmware bundle: its bytes, and the names, kinds and sizes of its members."""

import shutil
import warnings
import zipfile
from pathlib import Path
from random import Random

from gazelet_firmware.boards.pi.slots import ENTRY_POINT, MAX_UNPACKED_BYTES, Slots

from .campaign import Campaign
from .mutation import mutated, zipped

FULL_COUNT = 100_000
PARTS = (
    "gazelet_firmware",
    "boards",
    "a.py",
    "..",
    "..",
    ".",
    "",
    "slot-b",
    "store",
    "a\\..\\..",
    "C:",
    "é",
    "\n",
)
PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
DEPTH = 12  # more than any name climbs, so that an escape would still land in the campaign's folder


def run(campaign: Campaign, count: int) -> None:
    campaign.patch.setattr("os.sync", lambda: None, raising=False)
    campaign.patch.setattr("os.fsync", lambda _: None)
    state = campaign.folder.joinpath(*"d" * DEPTH)
    state.mkdir(parents=True)
    slots = Slots(state)
    slots.install(zipped([(ENTRY_POINT, b"running")]))
    slots.confirm()
    spare, before = slots.folder("b"), _files(campaign.folder)
    for _ in range(count):
        bundle = _bundle(campaign.chance, campaign.folder)
        with campaign.attempt("bundles", ValueError):
            slots.install(bundle)
            unpacked = list(spare.rglob("*"))
            campaign.require(not any(path.is_symlink() for path in unpacked), "a bundle made a link")
            size = sum(path.stat().st_size for path in unpacked if path.is_file())
            campaign.require(size <= MAX_UNPACKED_BYTES, "a bundle unpacked past its limit")
            shutil.rmtree(spare)
        campaign.require(
            _files(campaign.folder) == before, "a bundle wrote outside its slot, or though refused", bundle
        )


def _bundle(chance: Random, folder: Path) -> bytes:
    members = [(ENTRY_POINT, b"print('new')\n" * 20)]
    for _ in range(chance.randrange(3)):
        start = chance.choice(("gazelet_firmware/", "gazelet_firmware/", "", f"{folder}/{'d/' * DEPTH}"))
        name = start + "/".join(chance.choices(PARTS, k=chance.randint(1, 4)))
        size = MAX_UNPACKED_BYTES if chance.random() < 0.001 else 9
        members.append((name if start else f"./{name}", bytes(size)))
    with warnings.catch_warnings(action="ignore"):  # of a name that is used twice
        bundle = zipped(members, chance.choices(PACKINGS, (10, 10, 1, 1))[0])
    return mutated(chance, bundle) if chance.random() < 0.6 else bundle


def _files(folder: Path) -> dict[Path, bytes]:
    """Without the record of the slots, which any update changes."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.stem != "slots"}
