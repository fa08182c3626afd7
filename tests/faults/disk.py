"""A disk on which the writer is killed, or room runs out, at a chosen moment.

The moments are before each create, write, fsync, rename, chmod, mkdir and removal, and part-way through
each write. What was written before the moment stays, as after SIGKILL.
"""

import errno
import io
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .campaign import Campaign

KILLED, FULL = "kills", "full disks"
SHORT_WRITE_BYTES = 64  # one as short as a table's row is cut at every byte
_open = io.open


class Death(BaseException):
    """No handler for errors catches it, and no cleaning up reaches the disk after it."""


class Disk:
    def __init__(self, folder: Path, fate: str = "", moment: int = -1) -> None:
        self.moment_count = 0
        self.struck = False
        self._folder, self._fate, self._moment = folder, fate, moment

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with pytest.MonkeyPatch.context() as patch, suppress(Death):
            patch.setattr("builtins.open", self._open)
            patch.setattr("io.open", self._open)
            for name in ("replace", "rename", "chmod", "mkdir", "unlink", "rmdir"):
                patch.setattr(os, name, partial(self._change, getattr(os, name)))
            for name in ("fsync", "sync"):
                patch.setattr(os, name, lambda *_: self.pass_moment(), raising=False)
            yield

    def pass_moment(self, *, needs_room: bool = True) -> None:
        if self.strikes() and self._fate == KILLED:
            raise Death
        if self.struck and needs_room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def strikes(self) -> bool:
        self.struck = self.struck or self.moment_count == self._moment
        self.moment_count += 1
        return self.struck

    def _holds(self, path: Any) -> bool:
        return isinstance(path, str | Path) and Path(path).is_relative_to(self._folder)

    def _change(self, call: Callable[..., None], path: Any, *more: Any, **options: Any) -> None:
        if self._holds(path) or "dir_fd" in options:
            self.pass_moment(needs_room=call.__name__ == "mkdir" and not Path(path).exists())
        call(path, *more, **options)

    def _open(self, path: Any, mode: str = "r", buffering: int = -1, *more: Any, **options: Any) -> Any:
        if "r" in mode or not self._holds(path):
            return _open(path, mode, buffering, *more, **options)
        self.pass_moment(needs_room=not Path(path).exists())
        raw = _File(self, path, mode.replace("b", ""))
        if not buffering:
            return raw
        return (
            io.BufferedWriter(raw)
            if "b" in mode
            else io.TextIOWrapper(io.BufferedWriter(raw), *more, **options)
        )


class _File(io.FileIO):
    def __init__(self, disk: Disk, path: Path, mode: str) -> None:
        super().__init__(path, mode)
        self._disk = disk

    def write(self, content: Any) -> int:
        self._disk.pass_moment()
        size = len(content)
        for kept in range(1, size) if size <= SHORT_WRITE_BYTES else (1, size // 2, size - 1):
            if self._disk.strikes():
                super().write(content[:kept])
                self._disk.pass_moment(needs_room=False)
                return kept
        return super().write(content)

    def truncate(self, size: int | None = None) -> int:
        self._disk.pass_moment(needs_room=False)
        return super().truncate(size)


def interruptions(
    campaign: Campaign,
    what: str,
    folder: Path,
    write: Callable[[], str | None],
    count: int,
    *,
    kill: bool = True,
) -> Iterator[tuple[str, bool]]:
    """Puts `folder` back as it is now, and interrupts `write`, at each moment or at `count` of them.

    `write` returns "", or on failing what it told the user, if anything.
    Yields a label, and whether it claimed success.
    """
    start = campaign.folder / "start"
    shutil.copytree(folder, start)
    with (whole := Disk(folder)).in_use():
        complaint = write()
    campaign.require(not complaint, f"{what} failed on a sound disk", complaint)
    for fate in (KILLED, FULL) if kill else (FULL,):
        for moment in sorted(
            campaign.chance.sample(range(whole.moment_count), min(count, whole.moment_count))
        ):
            shutil.rmtree(folder)
            shutil.copytree(start, folder)
            said, label = None, f"{what}, {fate}, moment {moment}"
            with campaign.attempt(f"{fate} in {what}", example=label), Disk(folder, fate, moment).in_use():
                said = write()
            clear = not said or ("Errno" not in said and ("No space left" in said and "room" in said))
            campaign.require(clear, f"an unclear error in {what}", said)
            yield label, said == ""
    shutil.rmtree(start)
