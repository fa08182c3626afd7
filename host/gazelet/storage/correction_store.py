"""Corrections for sources that store nothing themselves, such as a webcam. Each is named for its model."""

from gazelet.files.atomic import write_atomically, write_errors
from gazelet.storage import profile_store
from gazelet_firmware.protocol.messages import CHUNK_BYTES


def load(model: bytes) -> bytes:
    """Empty if there is none."""
    try:
        with profile_store.correction_path(model).open("rb") as file:
            return file.read(CHUNK_BYTES)
    except OSError:
        return b""


def save(model: bytes, correction: bytes) -> None:
    path = profile_store.correction_path(model)
    with write_errors(path):
        if not correction:
            path.unlink(missing_ok=True)
            return
        profile_store.create_home(profile_store.path_of(profile_store.DEFAULT_NAME))
        path.parent.mkdir(exist_ok=True)
    write_atomically(path, correction)
