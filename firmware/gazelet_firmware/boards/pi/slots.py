"""Firmware in two slots, behind the copy that was installed at first boot.

A slot is written only while the record does not name it, and the record changes in one atomic save.
So whenever the power goes, the record names whole firmware.
"""

import hashlib
import io
import json
import os
import re
import shutil
import zipfile
import zlib
from pathlib import Path

from ...device.file_store import FileStore

MAX_UNPACKED_BYTES = 16_000_000
MAX_FILES = 1000
ENTRY_POINT = "gazelet_firmware/boards/pi/main.py"
_FILE_NAME = re.compile(r"gazelet_firmware(/\w[\w.-]{0,80}){1,8}", re.ASCII)


def firmware_id(folder: Path) -> str:
    """Tells builds apart, which a version number does not."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("gazelet_firmware/**/*.py"), key=lambda path: path.parts):
        digest.update(path.relative_to(folder).as_posix().encode())
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


class Slots:
    """`active` has run successfully, and `trial` not yet. Each is "a", "b" or "" for none."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self._store = FileStore(str(state / "store"))
        record = json.loads(self._store.load("slots") or b"{}")
        self.active: str = record.get("active", "")
        self.trial: str = record.get("trial", "")
        self.tried: bool = record.get("tried", False)
        self.failure: str = record.get("failure", "")

    def folder(self, slot: str) -> Path:
        return self._state / f"slot-{slot}"

    def install(self, bundle: bytes) -> None:
        """Raises ValueError, before anything is touched, for what is not a firmware bundle."""
        files = _unpack(bundle)
        spare = "b" if self.active == "a" else "a"
        self._save(self.active)
        folder = self.folder(spare)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            os.sync()
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)  # a full disk would take no profile either
            raise
        self._save(self.active, spare)

    def begin_trial(self) -> None:
        self._save(self.active, self.trial, tried=True)

    def confirm(self) -> None:
        self._save(self.trial)

    def reject(self, failure: str) -> None:
        self._save(self.active, failure=failure)

    def _save(self, active: str, trial: str = "", tried: bool = False, failure: str = "") -> None:
        record = {"active": active, "trial": trial, "tried": tried, "failure": failure}
        self._store.save("slots", json.dumps(record).encode())
        self.active, self.trial, self.tried, self.failure = active, trial, tried, failure


def _unpack(bundle: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
            members = archive.infolist()
            if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it exceeds {MAX_FILES} files or {MAX_UNPACKED_BYTES} bytes")
            for member in members:
                if not _FILE_NAME.fullmatch(member.filename):
                    raise ValueError(f"it holds the file {member.filename!r}")
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("it is oddly packed")  # zipfile unpacks the other kinds without limit
            files = {member.filename: archive.open(member).read(member.file_size) for member in members}
        if ENTRY_POINT not in files:
            raise ValueError(f"it lacks {ENTRY_POINT}")
        if any(parent.as_posix() in files for name in files for parent in Path(name).parents):
            raise ValueError("it uses one name for a file and a folder")
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError) as error:
        raise ValueError(f"That is not gazelet firmware: {error}.") from error
    return files
