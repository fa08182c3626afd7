"""What the carer answered when setting the app up, kept for every later start."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from gazelet.files.atomic import write_atomically
from gazelet.files.json_document import Document
from gazelet.sources.cameras import NamedCamera
from gazelet.storage import profile_store
from gazelet_firmware.formats.method_table import METHODS

VERSION = 1


@dataclass(frozen=True)
class Answers:
    """The monitor, method and head movement are for when the profile, which also holds them, is missing."""

    camera: NamedCamera
    monitor: str
    method: str
    head_movement: bool
    program: str  # the one that the system's entries open


def answers_path() -> Path:
    return profile_store.home() / "app.json"


def save_answers(answers: Answers) -> None:
    write_atomically(answers_path(), json.dumps({"version": VERSION} | asdict(answers), indent=2) + "\n")


def load_answers() -> Answers | None:
    if not answers_path().exists():
        return None
    document = Document.read(answers_path())
    document.require_version(VERSION)
    camera = document.section("camera").values
    return Answers(
        NamedCamera(*(str(camera.get(name) or "") for name in ("name", "source", "socket"))),
        str(document.values.get("monitor") or ""),
        document.choice("method", METHODS),
        document.choice("head_movement", ("true", "false")) == "true",
        str(document.values.get("program") or ""),
    )
