"""The default place for profiles, and which of them is current."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from platformdirs import user_data_path

from gazelet.errors import GazeletError
from gazelet.files.atomic import remove_partials, write_atomically, write_errors
from gazelet.storage.profile import Profile, save_profile, usable_profile
from gazelet.training.samples import TrainingSample
from gazelet_firmware.protocol.messages import model_id

SUFFIX = ".gazelet"
PREVIOUS, UNFINISHED, WORDS, LOOKS = ".previous", ".unfinished", ".words", ".looks"
PREFERENCES = ".preferences"
ENDINGS = (PREVIOUS, UNFINISHED, WORDS, LOOKS, PREFERENCES, "")  # of a profile's files, its own last
DEFAULT_NAME = "default"
NAME = re.compile(r"\w[\w -]{0,63}(?<! )")


def home() -> Path:
    return Path(os.environ.get("GAZELET_HOME") or user_data_path("gazelet", appauthor=False))


def folder() -> Path:
    return home() / "profiles"


def names() -> list[str]:
    return sorted(path.stem for path in folder().glob(f"*{SUFFIX}") if NAME.fullmatch(path.stem))


def path_of(name: str) -> Path:
    if not NAME.fullmatch(name):
        raise GazeletError(f"{name!r} cannot name a profile. Use up to 64 letters, digits, spaces, - and _.")
    return folder() / f"{name}{SUFFIX}"


def current_name() -> str:
    try:
        name = (home() / "current").read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return DEFAULT_NAME
    return name if NAME.fullmatch(name) else DEFAULT_NAME


def sidecar(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def remove_sidecar(path: Path, ending: str) -> None:
    remove_partials(sidecar(path, ending))
    sidecar(path, ending).unlink(missing_ok=True)


def correction_path(model: bytes) -> Path:
    return home() / "corrections" / model_id(model)


def existing_path(name: str) -> Path:
    if not path_of(name).is_file():
        raise GazeletError(f"There is no profile {name}. The profiles are: {', '.join(names()) or 'none'}.")
    return path_of(name)


def unused_path(name: str) -> Path:
    if path_of(name).exists():
        raise GazeletError(f"There is a profile {name} already. Choose another name, or delete that one.")
    return path_of(name)


def make_current(name: str) -> None:
    existing_path(name)
    write_atomically(home() / "current", name + "\n")


def locate(profile: str | Path | None) -> Path:
    """None is the current profile. A bare word names a stored one, unless only a file has that name."""
    if profile is None:
        return path_of(current_name())
    if isinstance(profile, str) and NAME.fullmatch(profile):
        stored = path_of(profile)
        return Path(profile) if Path(profile).is_file() and not stored.exists() else stored
    return Path(profile)


def save(path: Path, profile: Profile, samples: Sequence[TrainingSample], *, current: bool = False) -> None:
    """Saves anywhere. In the store, the profile that it replaces stays as NAME.gazelet.previous.

    One that `train` can make again never pushes an earlier backup out.
    """
    in_store, previous = path.parent == folder(), sidecar(path, PREVIOUS)
    backs_up = in_store and not (previous.exists() and trained_from(path))
    create_home(path)
    models = _models(path) if in_store else set()
    save_profile(path, profile, samples, previous if backs_up else None)
    _drop_corrections(models)
    if in_store and current:
        make_current(path.stem)


def trained_from(path: Path) -> str:
    """Identifies the inputs of a profile that `train` made. Empty for any other file."""
    return str(profile.notes.get("trained_from", "")) if (profile := usable_profile(path)) else ""


@contextmanager
def locked(path: Path, *, wait: bool = False) -> Iterator[None]:
    """Held from reading a profile until saving it, so that no other program's change is lost."""
    from filelock import FileLock, Timeout  # loads asyncio, which tracking does not need

    create_home(path_of(DEFAULT_NAME))
    lock = FileLock(home() / "locks" / sha256(bytes(path.resolve())).hexdigest()[:16])
    try:
        held = lock.acquire(blocking=wait)
    except Timeout as error:
        raise GazeletError(f"Another gazelet is changing {path}. Try again when it has finished.") from error
    with held:
        yield


def create_home(path: Path) -> None:
    if path.parent == folder():
        with write_errors(home()):
            home().mkdir(mode=0o700, parents=True, exist_ok=True)  # samples show the person's eyes


def rename(name: str, new_name: str) -> None:
    path, new_path = existing_path(name), unused_path(new_name)
    if taken := [file for ending in ENDINGS if (file := sidecar(new_path, ending)).exists()]:
        raise GazeletError(f"{taken[0]} belongs to another {new_name}. Choose another name, or remove it.")
    for ending in ENDINGS:
        remove_partials(sidecar(path, ending))
        if sidecar(path, ending).exists():
            sidecar(path, ending).replace(sidecar(new_path, ending))
    if current_name() == name:
        make_current(new_name)


def delete(name: str) -> None:
    path = path_of(name) if sidecar(path_of(name), UNFINISHED).exists() else existing_path(name)
    models = _models(path)
    for ending in ENDINGS:
        remove_sidecar(path, ending)
    _drop_corrections(models)
    if current_name() == name:
        (home() / "current").unlink(missing_ok=True)


def _models(*paths: Path) -> set[bytes]:
    """Of these profiles and their earlier copies."""
    files = (sidecar(path, ending) for path in paths for ending in ("", PREVIOUS))
    return {profile.model for profile in map(usable_profile, files) if profile}


def _drop_corrections(models: set[bytes]) -> None:
    """A copy of a profile has the same model, and so keeps its correction."""
    for model in models and models - _models(*map(path_of, names())):
        remove_partials(correction_path(model))
        correction_path(model).unlink(missing_ok=True)
