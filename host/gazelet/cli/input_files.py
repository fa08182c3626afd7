"""The files that a command reads, none of which it may write over."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gazelet.client.client import Client
from gazelet.sources.local import LocalTransport
from gazelet.storage.recording import DESCRIPTION_NAME, INDEX_NAME


def source_files(client: Client) -> Iterable[Path]:
    """There are none for a device or a live camera."""
    if not (client.local and client.info.plays_file):
        return ()
    path = Path(client.info.camera["name"])
    return [path, path / INDEX_NAME, path / DESCRIPTION_NAME, *picture_files(client)]


def picture_files(client: Client) -> Sequence[Path]:
    """One for each frame, where the source has them."""
    transport = client.connection.transport
    return getattr(transport.device.camera, "files", ()) if isinstance(transport, LocalTransport) else ()
