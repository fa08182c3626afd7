"""In the arm64 guest: run the Pi's loop on the frames in /run/out, and print its instructions and memory."""

import json
import resource
import statistics
import time
from pathlib import Path

from gazelet_firmware.boards.pi.main import SensorClock  # with all that the entry point imports
from gazelet_firmware.device.interfaces import Camera, Link, MemoryStore
from gazelet_firmware.device.loop import Device
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.device.status_led import StatusLed
from gazelet_firmware.imaging.frame import Frame, Optics
from gazelet_firmware.protocol import messages

OUT = Path("/run/out")
NS_PER_INSTRUCTION = 2  # vm.sh's clock


class Film(Camera):
    def __init__(self) -> None:
        self.pixels = bytearray(640 * 480)
        self._optics = Optics(float((OUT / "focal_px").read_text()), 319.5, 239.5)

    def read(self, timeout_s: float) -> Frame:
        return Frame(self.pixels, 640, 480, 640, time.monotonic_ns(), self._optics)


class Sink(Link):
    def read(self) -> bytes:
        return b""

    def write(self, content: memoryview) -> int:
        return len(content)


def count(device: Device, film: Film, scene: str, cold: bool = False) -> dict[str, float]:
    counts = []
    film.stills = cold
    with (OUT / f"{scene}.bin").open("rb") as frames:
        while frames.readinto(film.pixels):
            device.host.note(messages.Heartbeat(messages.GAZE, 1, 0))
            began_ns = time.thread_time_ns()
            device.step()
            counts.append((time.thread_time_ns() - began_ns) / NS_PER_INSTRUCTION)
            if device.problem:
                raise SystemExit(device.problem)
            time.sleep(0.001)
    return {"median": statistics.median(counts), "p95": statistics.quantiles(counts, n=20)[-1]}


def main() -> None:
    film, store = Film(), MemoryStore()
    store.save("model", (OUT / "model.bin").read_bytes())
    device = Device(film, Sink(), store, SensorClock())
    pointing = PointerService(device, lambda interface, report: True)
    device.add(pointing)
    device.add(StatusLed(device, pointing, lambda lit: None))
    tracked = count(device, film, "person")
    if pointing.pointer.x is None:
        raise SystemExit("The person was not tracked.")
    counts = {
        "tracked": tracked,
        "cold": count(device, film, "person", True),
        "empty": count(device, film, "room"),
    }
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    (OUT / "results.json").write_text(json.dumps({"instructions": counts, "peak_mb": peak_mb}))


if __name__ == "__main__":
    main()
