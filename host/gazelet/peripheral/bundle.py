"""The firmware of this installation, packed for a Pi."""

import io
import zipfile
from pathlib import Path

import gazelet_firmware

FIRMWARE = Path(gazelet_firmware.__file__).parent
SYSTEM_FILES = FIRMWARE / "boards" / "pi" / "system"


def unix_text(path: Path) -> bytes:
    """Git on Windows checks files out with line ends that a shell cannot run."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def build_bundle(package: Path = FIRMWARE) -> bytes:
    """The same sources give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(package.rglob("*"), key=lambda path: path.parts):
            inside = path.relative_to(package)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in inside.parts):
                is_text = path.suffix == ".py" or inside.parent.name == SYSTEM_FILES.name
                member = zipfile.ZipInfo(f"gazelet_firmware/{inside.as_posix()}")
                archive.writestr(
                    member, unix_text(path) if is_text else path.read_bytes(), zipfile.ZIP_DEFLATED
                )
    return buffer.getvalue()
