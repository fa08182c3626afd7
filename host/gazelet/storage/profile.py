"""A person's calibration in one file: the model, its screen, and the samples that it learned from."""

import json
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gazelet.errors import GazeletError
from gazelet.files.atomic import replacing
from gazelet.files.json_document import MAX_DOCUMENT_BYTES, Document
from gazelet.screen import Screen
from gazelet.training.samples import TrainingSample
from gazelet_firmware.device import settings
from gazelet_firmware.formats.method_table import METHODS
from gazelet_firmware.formats.reading import EYE_CHOICES

PROFILE_VERSION = 1
MAX_SAMPLES_BYTES = 2**30
MAX_SAMPLE_COUNT = 1_000_000
MAX_SAMPLE_NUMBER = 1e11
SAMPLE_HEADER = struct.Struct("<dddII")  # time_s, target_x, target_y, sitting, the observation's length


@dataclass(frozen=True)
class Profile:
    """The samples are loaded apart: they are large, and only training needs them."""

    method: str
    screen: Screen
    model: bytes = field(repr=False)
    eyes: str = "auto"
    distance_mm: float | None = None
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    notes: dict[str, Any] = field(default_factory=dict)  # any JSON, such as the last validation

    @property
    def monitor(self) -> str:
        """The name of the one that it was calibrated on, if known."""
        return str(self.notes.get("monitor") or "")

    @property
    def area(self) -> dict[str, Any]:
        """A device's settings for where that monitor lies on the desktop."""
        noted = self.notes.get("area")
        noted = noted if isinstance(noted, dict) else {}
        area = {name: value for name, value in noted.items() if name.startswith("area_")}
        try:
            settings.check(area)
        except ValueError:
            return {}
        return area

    @property
    def head_movement(self) -> bool:
        """Whether the person was asked to move."""
        return self.notes.get("head_movement") is not False

    @property
    def weak_places(self) -> list[tuple[float, float]]:
        """Targets worth showing again, as fractions of the screen."""
        try:
            places = [(float(x), float(y)) for x, y in self.notes.get("weak_places", ())]
        except (TypeError, ValueError, OverflowError):
            return []
        return [(x, y) for x, y in places if 0 <= x <= 1 and 0 <= y <= 1]


def require_same_method(known: str, asked: str | None) -> None:
    if asked and asked != known:
        raise GazeletError(
            f"The profile is for the method {known}, not {asked}. "
            f"Leave out the method, or make a new profile with --method {asked}."
        )


def require_same_screen(known: Screen, other: Screen, origin: str) -> None:
    if known.size_px != other.size_px:
        raise GazeletError(
            f"{origin} is for a {other.width_px} x {other.height_px} screen, and the profile for "
            f"{known.width_px} x {known.height_px}. A profile has one screen: make one for each."
        )


def save_profile(
    path: Path, profile: Profile, samples: Sequence[TrainingSample], previous: Path | None = None
) -> None:
    size = sum(SAMPLE_HEADER.size + len(sample.observation) for sample in samples)
    if size > MAX_SAMPLES_BYTES or len(samples) > MAX_SAMPLE_COUNT:
        raise GazeletError(f"{len(samples)} samples are too many for a profile. Train on fewer.")
    description = {"version": PROFILE_VERSION} | asdict(profile)
    del description["model"]
    with replacing(path, previous, private=True) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("profile.json", json.dumps(description, indent=2))
        archive.writestr("model.bin", profile.model)
        with archive.open("samples.bin", "w") as packed:
            for sample in samples:
                place = sample.time_s, sample.target_x, sample.target_y, sample.sitting
                packed.write(SAMPLE_HEADER.pack(*place, len(sample.observation)) + sample.observation)


def load_profile(path: Path | str) -> Profile:
    with _opened(Path(path)) as (archive, description):
        return Profile(
            description.choice("method", METHODS),
            description.screen(),
            _member(archive, "model.bin", MAX_DOCUMENT_BYTES),
            description.choice("eyes", EYE_CHOICES),
            description.positive("distance_mm"),
            str(description.values.get("created", "")),
            description.section("notes").values,
        )


def usable_profile(path: Path) -> Profile | None:
    """None for one that is missing or damaged."""
    with suppress(GazeletError):
        return load_profile(path)
    return None


def load_samples(path: Path) -> tuple[TrainingSample, ...]:
    with _opened(path) as (archive, _):
        packed = _member(archive, "samples.bin", MAX_SAMPLES_BYTES)
        samples: list[TrainingSample] = []
        end = 0
        while end < len(packed):
            time_s, x, y, sitting, length = SAMPLE_HEADER.unpack_from(packed, end)
            end += SAMPLE_HEADER.size + length
            if end > len(packed) or len(samples) == MAX_SAMPLE_COUNT:
                raise ValueError("its samples are cut short or too many")
            if not abs(time_s) + abs(x) + abs(y) < MAX_SAMPLE_NUMBER:
                raise ValueError("a sample's time or target is out of range")
            samples.append(TrainingSample(time_s, x, y, packed[end - length : end], sitting))
        return tuple(samples)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Document]]:
    if not path.is_file():
        raise GazeletError(
            f"There is no profile {path}. Make one with `gazelet calibrate` or `gazelet train`."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            description = Document.parse(_member(archive, "profile.json", MAX_DOCUMENT_BYTES), str(path))
            description.require_version(PROFILE_VERSION)
            yield archive, description
    except PermissionError as error:
        raise GazeletError(f"Cannot read {path}: {error.strerror}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise GazeletError(
            f"{path} is damaged or is not a profile ({error}). Restore a copy, or calibrate again."
        ) from error


def _member(archive: zipfile.ZipFile, name: str, max_bytes: int) -> bytes:
    member = archive.getinfo(name)
    known = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if not known or not member.file_size <= max_bytes or not (member.file_size or name == "samples.bin"):
        raise ValueError(f"its {name} is empty, too large or oddly packed")
    with archive.open(member) as file:
        return file.read(max_bytes + 1)
