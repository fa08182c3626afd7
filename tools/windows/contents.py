"""What goes into the download, for gazelet.spec. It runs in Windows' Python."""

import gzip
import json
import re
import shutil
import sys
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path

import msgpack
import wordfreq

from gazelet.keyboard.language import MAX_WORDS, language_code

OWN_PACKAGES = ("gazelet", "gazelet_firmware")
# numba reads the kernels' source, and `flash` copies the firmware's. The LGPL wants pynput replaceable.
# wordfreq finds its lists by its own source's place.
AS_SOURCE = (*OWN_PACKAGES, "pynput", "wordfreq")
UNUSED_MODULES = [
    "av",  # its FFmpeg has encoders under the GPL, whose source would have to go with the download
    *("hypothesis", "pytest", "_pytest", "setuptools", "pkg_resources", "tkinter", "sqlite3"),
    *("PySide6.QtNetwork", "PIL._avif", "PIL.AvifImagePlugin", "win32ui", "pythonwin", "pywin"),
    *("scipy.stats", "scipy.signal", "scipy.io", "scipy.integrate"),
]
UNUSED_FILES = re.compile(
    r"opencv_videoio_ffmpeg"
    r"|opengl32sw|PySide6.translations|PySide6.plugins.(?!platforms.qwindows)|Qt6(?!Core|Gui)"
    r"|api-ms-win-|ucrtbase"  # part of Windows since version 10
)
LICENCE_FILE = re.compile(r"licen[cs]e(?!_plate)|copying|notice", re.IGNORECASE)


def _own() -> list[tuple[Path, Path]]:
    """Each file, and its place in the download."""
    roots = [Path(str(files(package))) for package in OWN_PACKAGES]
    paths = [(path, path.relative_to(root.parent)) for root in roots for path in root.rglob("*")]
    return [(path, place) for path, place in paths if path.is_file() and "__pycache__" not in place.parts]


def modules() -> list[str]:
    """Those that are imported by name, which PyInstaller cannot follow."""
    own = [".".join(place.with_suffix("").parts) for _, place in _own() if place.suffix == ".py"]
    others = ["pynput.keyboard._win32", "pynput.mouse._win32", "serial.urlhandler.protocol_socket"]
    return [name.removesuffix(".__init__") for name in own] + others


def data_files() -> list[tuple[str, str]]:
    cascade = files("cv2") / "data" / "haarcascade_frontalface_alt2.xml"
    return [(str(path), str(place.parent)) for path, place in _own()] + [(str(cascade), "cv2/data")]


def word_lists(folder: Path) -> list[tuple[str, str]]:
    """As much of wordfreq's as the keyboard reads, which is a fifth."""
    folder.mkdir(parents=True, exist_ok=True)
    for code, path in wordfreq.available_languages().items():
        if language_code(code) == code:
            with gzip.open(path) as file:
                unpacker = msgpack.Unpacker(file)
                unpacker.read_array_header()
                kept, count = [unpacker.unpack()], 0
                for words in unpacker:
                    kept.append(words)
                    if (count := count + len(words)) >= MAX_WORDS:
                        break
            (folder / Path(path).name).write_bytes(gzip.compress(msgpack.packb(kept), 6))
    return [(str(folder), "wordfreq/data")]


def is_used(place: str) -> bool:
    return not UNUSED_FILES.search(place)


def write_licences(folder: Path, sources: list[str]) -> None:
    """Of each package that gave one of these files. A wheel's METADATA holds its credits and home page."""
    used = {Path(source) for source in sources if source}
    for package in distributions():
        paths = {Path(str(file.locate())): file for file in package.files or ()}
        if not used.isdisjoint(paths):
            for path, file in paths.items():
                if file.name == "METADATA" or (LICENCE_FILE.search(str(file)) and ".py" not in file.suffix):
                    _copy(path, folder / f"{package.name}-{package.version}" / "-".join(file.parts[1:][-3:]))
    for record in Path(sys.prefix, "conda-meta").glob("*.json"):
        licences = Path(sys.prefix, "conda-licences", record.stem)
        given = {Path(sys.prefix, name) for name in json.loads(record.read_bytes())["files"]}
        if licences.is_dir() and not used.isdisjoint(given):
            shutil.copytree(licences, folder / record.stem)
    shutil.copyfile(Path(__file__).with_name("licences.txt"), folder / "README.txt")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
