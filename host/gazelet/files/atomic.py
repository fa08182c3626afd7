"""Files that are whole or absent, whenever the program is killed."""

import glob
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gazelet.errors import GazeletError

ABANDONED_S = 3600


@contextmanager
def replacing(path: Path, previous: Path | None = None, *, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an exception.

    What it replaces is copied to `previous`, once the new file is whole.
    A `private` file and its copy are readable by their owner alone, from the moment they are created.
    A device or a pipe, such as /dev/stdout, cannot be replaced, and is written directly.
    """
    if path.is_dir():
        raise GazeletError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not path.is_file():
        with write_errors(path), path.open("wb") as stream:
            yield stream
        return
    final = path.resolve()
    partial = final.with_name(f".{final.name}.{os.urandom(4).hex()}.part")
    with write_errors(path):
        final.parent.mkdir(parents=True, exist_ok=True)
        remove_partials(final, ABANDONED_S)
        file = open(partial, "xb", opener=open_private if private else None)  # noqa: SIM115
    try:
        with write_errors(path), file:
            if final.exists() and not private:
                partial.chmod(final.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()
            if previous and final.exists():
                write_atomically(previous, final.read_bytes(), private=private)
            partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str, *, private: bool = False) -> None:
    with replacing(path, private=private) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def remove_partials(path: Path, idle_s: float = -math.inf) -> None:
    """Deletes temporary files that a killed writer left, if unchanged for `idle_s`."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > idle_s:
                partial.unlink()


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turns an OSError into a message about `path`."""
    try:
        yield
    except BrokenPipeError:  # the reader closed the pipe
        raise
    except OSError as error:
        raise GazeletError(
            f"Cannot write {path}: {error.strerror or error}. Make room, or choose another place."
        ) from error
