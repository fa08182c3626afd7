"""Files that are whole or absent, whenever the program is killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gazelet.errors import GazeletError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an exception.

    A device or a pipe, such as /dev/stdout, cannot be replaced, and is written directly.
    """
    if path.is_dir():
        raise GazeletError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
        return
    final = path.resolve()
    draft = final.with_name(f".{final.name}.{os.urandom(4).hex()}.part")
    with _explained(path):
        final.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("xb")
    try:
        with _explained(path), file:
            if final.exists():
                draft.chmod(final.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()
            draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GazeletError(
            f"Cannot write {path}: {error.strerror or error}. Make room, or choose another place."
        ) from error
