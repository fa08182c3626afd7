"""Builds dist/gazelet-VERSION-windows.zip with PyInstaller, on Windows or under Wine.

    python tools/windows/build.py

It needs micromamba. On Linux it also needs root and mmdebstrap, for tools/rig/build_wine.sh.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
WORK = REPOSITORY / "build" / "windows"
PYTHON, UV = WORK / "python", WORK / "uv"
PYTHON_VERSION = "3.12"
REQUIREMENTS = (
    "pyinstaller>=6.16,<7",
    "PySide6-Essentials<6.10",  # later ones need an ICU that Wine lacks
    "hypothesis>=6.100,<7",  # these two are for tests/windows, and stay out of the download
    "pytest>=8,<10",
)


def main() -> None:
    for program in ("micromamba", *(() if sys.platform == "win32" else ("mmdebstrap",))):
        if not shutil.which(program):
            sys.exit(f"{program} is missing. Install it, and run this again.")
    install_python()
    freeze()
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    name = REPOSITORY / "dist" / f"gazelet-{version}-windows.zip"
    name.parent.mkdir(exist_ok=True)
    shutil.move(shutil.make_archive(str(WORK / "download"), "zip", WORK / "frozen" / "gazelet"), name)
    print(f"{name}: {name.stat().st_size / 1e6:.0f} MB")


def install_python() -> None:
    """Windows' own Python and wheels. uv, unlike pip, can choose requirements for another system."""
    shutil.rmtree(WORK, ignore_errors=True)
    create = ("micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix")
    run(*create, UV, "uv>=0.8,<1")
    run(*create, PYTHON, "--platform", "win-64", f"python={PYTHON_VERSION}")
    if sys.platform != "win32":  # pip and setuptools, where Linux would want them. Wine would take it for Lib
        shutil.rmtree(PYTHON / "lib", ignore_errors=True)
    run(
        *("micromamba", "run", "--prefix", UV, "uv", "pip", "install", "--quiet", "--python", sys.executable),
        *("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION),
        *(
            "--target",
            PYTHON / "Lib" / "site-packages",
            "--refresh-package",
            "gazelet",
            "--link-mode",
            "copy",
        ),
        *(REPOSITORY, *REQUIREMENTS),
    )
    copy_conda_licences()


def copy_conda_licences() -> None:
    """They stay in micromamba's cache, which Wine's Python need not find."""
    for record in (PYTHON / "conda-meta").glob("*.json"):
        licences = Path(json.loads(record.read_bytes())["extracted_package_dir"], "info", "licenses")
        if licences.is_dir():
            shutil.copytree(licences, PYTHON / "conda-licences" / record.stem)


def freeze() -> None:
    command: tuple[str | Path, ...] = (PYTHON / "python.exe", "-m", "PyInstaller", "--log-level", "WARN")
    command += ("--distpath", "frozen", "--workpath", "analysis", HERE / "gazelet.spec")
    if sys.platform == "win32":
        run(*command)
        return
    rig = REPOSITORY / "tools" / "rig"
    run(rig / "build_wine.sh")
    os.environ["WINEPREFIX"] = str(WORK / "wine-prefix")
    os.environ.pop("DISPLAY", None)
    # Windows' Python refuses a file or a closed descriptor as a standard stream under Wine, hence the pipes.
    run("bash", "-o", "pipefail", "-c", ': | "$@" 2>&1 | cat', "-", rig / "wine.sh", "wine", *command)
    run(rig / "wine.sh", "wineserver", "--wait")
    shutil.rmtree(WORK / "wine-prefix")


def run(*command: str | Path) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    if subprocess.run(command, cwd=WORK).returncode:
        sys.exit(f"This failed, for the reason above: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main()
