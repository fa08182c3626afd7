"""Compile the portable firmware to .mpy files, ready to copy to a MicroPython board's drive."""

import argparse
import shutil
import subprocess
from pathlib import Path

FIRMWARE = Path(__file__).parents[2] / "firmware"
NOT_PORTABLE = tuple(
    f"gazelet_firmware/{name}"
    for name in (
        "boards/pi/",
        "tracking/face/",
        "tracking/baselines/face_paper/",
        "imaging/colour_frame",
        "kernels/numba_",
    )
)
STARTERS = {
    "boot.py": "from gazelet_firmware.boards.micropython import usb\n\nusb.set_up()\n",
    "main.py": "from gazelet_firmware.boards.micropython import main\n\nmain.run()\n",
}


def portable_sources() -> list[str]:
    names = (path.relative_to(FIRMWARE).as_posix() for path in FIRMWARE.glob("gazelet_firmware/**/*.py"))
    return sorted(name for name in names if not name.startswith(NOT_PORTABLE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="armv7m", help="mpy-cross's -march; the default suits any M4 or M7")
    parser.add_argument("--out", type=Path, default=Path("build/micropython"))
    arguments = parser.parse_args()
    compiler = shutil.which("mpy-cross")
    if not compiler:
        parser.error(
            "mpy-cross is not on the PATH. Install the release that matches the board's MicroPython."
        )
    for name in portable_sources():
        target = (arguments.out / name).with_suffix(".mpy").resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([compiler, f"-march={arguments.arch}", "-o", target, name], cwd=FIRMWARE, check=True)
    for name, text in STARTERS.items():
        (arguments.out / name).write_text(text)
    size = sum(path.stat().st_size for path in arguments.out.rglob("*.mpy"))
    print(f"Wrote {size // 1000} kB to {arguments.out}. Copy all that it holds to the board's drive.")


if __name__ == "__main__":
    main()
