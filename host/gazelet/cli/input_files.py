"""The files that a command reads, none of which it may write over."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from gazelet.client.client import Client
from gazelet.sources.local import LocalTransport
from gazelet.storage.recording import DESCRIPTION_NAME, INDEX_NAME, Recording


def recording_files(*recordings: Recording) -> Iterable[Path]:
    for recording in recordings:
        yield from _with_index(recording.folder, (row.file for row in recording.rows))


def source_files(client: Client) -> Iterable[Path]:
    """There are none for a device or a live camera."""
    if not (client.local and client.info.plays_file):
        return ()
    path = Path(client.info.camera["name"])
    return chain([path], _with_index(path, picture_files(client)))


def picture_files(client: Client) -> Sequence[Path]:
    """One for each frame, where the source has them."""
    transport = client.connection.transport
    return getattr(transport.device.camera, "files", ()) if isinstance(transport, LocalTransport) else ()


def _with_index(folder: Path, files: Iterable[Path]) -> Iterable[Path]:
    return chain([folder / INDEX_NAME, folder / DESCRIPTION_NAME], files)
