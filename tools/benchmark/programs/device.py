"""A calibrated device behind a pseudo-terminal. It prints the port, and runs until its input ends.

The arguments are a profile, the focal length, the nanoseconds between frames and the pictures.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from gazelet.records.frames import to_frame
from gazelet.sources.emulator import Emulator
from gazelet.storage.profile import load_profile
from gazelet_firmware.device.interfaces import Camera, MemoryStore
from gazelet_firmware.imaging.frame import Frame
from tools.benchmark.footage import read_picture, to_and_fro


class PunctualCamera(Camera):
    """Frames arrive at whole multiples of the interval, so that a client knows exactly when."""

    def __init__(self, files: Sequence[str], focal_px: float, interval_ns: int) -> None:
        self._pictures = to_and_fro([read_picture(Path(file), "grey") for file in files])
        self._focal_px, self._interval_ns, self._index = focal_px, interval_ns, 0

    def read(self, timeout_s: float) -> Frame | None:
        now_ns = time.perf_counter_ns()
        index = max(self._index + 1, now_ns // self._interval_ns)
        early_s = (index * self._interval_ns - now_ns) / 1e9
        time.sleep(max(0.0, min(early_s, timeout_s)))
        if early_s > timeout_s:
            return None
        self._index = index
        return to_frame(next(self._pictures), index * self._interval_ns, self._focal_px)


def main(profile: str, focal_px: str, interval_ns: str, *files: str) -> None:
    store = MemoryStore()
    store.save("model", load_profile(Path(profile)).model)
    with Emulator(PunctualCamera(files, float(focal_px), int(interval_ns)), store) as emulator:
        print(emulator.port, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
