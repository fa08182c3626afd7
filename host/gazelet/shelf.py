"""The default place for profiles, and which of them is current."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_data_path

from gazelet.atomic import write_atomically
from gazelet.errors import GazeletError
from gazelet.profile import Profile, save_profile
from gazelet.training.samples import TrainingSample

SUFFIX = ".gazelet"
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


def make_current(name: str) -> None:
    if not path_of(name).is_file():
        raise GazeletError(f"There is no profile {name}. The profiles are: {', '.join(names()) or 'none'}.")
    write_atomically(home() / "current", name + "\n")


def locate(profile: str | Path | None) -> Path:
    """None is the current profile. A bare word names a shelved one, unless only a file has that name."""
    if profile is None:
        return path_of(current_name())
    if isinstance(profile, str) and NAME.fullmatch(profile):
        shelved = path_of(profile)
        return Path(profile) if Path(profile).is_file() and not shelved.exists() else shelved
    return Path(profile)


def keep(path: Path, profile: Profile, samples: Sequence[TrainingSample], *, current: bool = False) -> None:
    """Saves anywhere. On the shelf, the profile that it replaces stays as NAME.gazelet.previous."""
    shelved = path.parent == folder()
    if shelved:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)  # samples show the person's eyes
        if path.is_file():
            write_atomically(path.with_name(path.name + ".previous"), path.read_bytes())
    save_profile(path, profile, samples)
    if shelved and current:
        make_current(path.stem)
