"""Counts instructions a frame, and memory, on an emulated Cortex-A53. See docs/internals/rig.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from gazelet.sources.simulated import SimulatedSource
from gazelet.storage.profile import load_profile

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
RIG = Path(
    os.environ.get("RIG") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gazelet-rig"
)
FRAME_COUNT = 150
ZERO_2_W_HZ = 1e9
# An assumption: the core issues at most two a cycle, in order, and an interpreter misses its small caches.
INSTRUCTIONS_PER_CYCLE = (0.35, 0.7)


def prepare(out: Path, method: str) -> None:
    calibrate = [
        "calibrate",
        "--source",
        "sim:1",
        "--method",
        method,
        "--profile",
        str(out / "profile.gazelet"),
    ]
    subprocess.run([sys.executable, "-m", "gazelet", *calibrate], check=True, stdout=subprocess.DEVNULL)
    (out / "model.bin").write_bytes(load_profile(out / "profile.gazelet").model)
    source = SimulatedSource.from_seed(1, live=False)
    source.set_method(method)
    camera = source.simulator
    (out / "focal_px").write_text(str(camera.rig.lens.focal_px))
    for scene, count in (("person", FRAME_COUNT), ("leaving", 30), ("room", 30)):
        with (out / f"{scene}.bin").open("wb") as film:
            for _ in range(count):
                camera.read()
                film.write(camera.image.tobytes())
        camera.leave()


def in_vm(out: Path, architecture: str, *command: str | Path) -> Any:
    subprocess.run([HERE / "build_kernel.sh", architecture], check=True)
    variables = os.environ | {"OUT": str(out), "ARCH": architecture}
    subprocess.run([HERE / "vm.sh", *command], env=variables, check=True, stdout=sys.stderr)
    return json.loads((out / "results.json").read_text())


def on_cortex_a53(out: Path) -> Any:
    # Compiled outside the guest, which is several times quicker.
    subprocess.run([RIG / "arm-python", "-m", "gazelet_firmware.boards.pi.warm"], check=True)
    libraries = RIG / "arm/usr/lib/aarch64-linux-gnu"
    script = (
        '/run/busybox cp -a "$0" /run/cache && OPENBLAS_NUM_THREADS=1 NUMBA_CACHE_DIR=/run/cache '
        'NUMBA_CPU_NAME=cortex-a53 NUMBA_CPU_FEATURES=+neon,+crc exec "$@"'
    )
    python: list[str | Path] = [
        libraries / "ld-linux-aarch64.so.1",
        "--library-path",
        libraries,
        RIG / "arm/usr/bin/python3.13",
    ]
    return in_vm(
        out, "arm64", "/run/busybox", "sh", "-c", script, RIG / "arm-cache", *python, HERE / "count_frames.py"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="strip", choices=("strip", "strip-classic", "face"))
    method = parser.parse_args().method
    os.environ["PYTHONPATH"] = os.pathsep.join(str(REPOSITORY / name) for name in ("firmware", "host"))
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        os.environ["GAZELET_HOME"] = folder
        prepare(out, method)
        loop = on_cortex_a53(out)
        camera = in_vm(out, "amd64", RIG / "camera-python", REPOSITORY / "tests/rig/guest/virtual_camera.py")

    print("| Frame | Million instructions | 95th percentile | Estimated frames a second |")
    print("|---|--:|--:|--:|")
    for name, counts in loop["instructions"].items():
        cycle_rate = ZERO_2_W_HZ / (counts["median"] + camera["instructions"])
        span = " to ".join(f"{cycle_rate * each:.0f}" for each in INSTRUCTIONS_PER_CYCLE)
        print(f"| {name} | {counts['median'] / 1e6:.2f} | {counts['p95'] / 1e6:.2f} | {span} |")
    print(f"\nPeak memory: {loop['peak_mb']:.0f} MB.")
    print(
        f"The camera code, on x86-64: {camera['added_mb']:.0f} MB more, and "
        f"{camera['instructions'] / 1e6:.2f} million instructions a frame, which the estimates include."
    )


if __name__ == "__main__":
    main()
