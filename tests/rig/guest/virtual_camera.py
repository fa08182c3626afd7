# ruff: noqa: E402  (picamera2 imports only once kms is stood in for)
"""In the guest: the firmware's camera on real picamera2, with libcamera's virtual one showing JPEGs."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def python_cpu_ns():
    """Of Python's threads, which leaves out the virtual camera's own drawing."""
    clocks = (time.pthread_getcpuclockid(thread.ident) for thread in threading.enumerate())
    return sum(map(time.clock_gettime_ns, clocks))


before_mb = resident_mb()
sys.path.insert(0, str(Path(__file__).parents[3] / "firmware"))
sys.modules["kms"] = MagicMock()  # only previews use it

import libcamera
import picamera2
from picamera2.allocators import LibcameraAllocator
from PIL import Image

from gazelet_firmware.boards.pi.camera import PiCamera
from gazelet_firmware.device.interfaces import MemoryStore
from gazelet_firmware.device.settings import Settings
from gazelet_firmware.formats.reading import Reading

OUT = Path("/run/out")
PIPELINE = """\
"camera":
  supported_formats:
  - {width: 640, height: 480, frame_rates: [30]}
  frames: {path: "/run/frames/"}
  model: "virtual"
"""


class VirtualPicamera2(picamera2.Picamera2):
    """The virtual camera has no raw stream, and aborts on the default allocator's one-plane buffers."""

    sensor_modes = ()

    def __init__(self):
        super().__init__()
        self.allocator = LibcameraAllocator(self.camera)
        opened.append(self)

    def _get_raw_modes(self):
        return [{"format": "SRGGB10", "size": (640, 480)}]


def next_frame():
    while not (frame := camera.read(0.02)):
        pass
    return frame


def square_column(frame):
    return float(np.flatnonzero(frame.pixels.reshape(480, frame.stride)[210, :640] > 128).mean())


assert OUT.is_mount(), "this runs in the guest only"
Path("/run/frames").mkdir()
for number in (1, 2, 3):
    picture = np.zeros((480, 640, 3), np.uint8)
    picture[200:220, 100 * number : 100 * number + 20] = 255
    Image.fromarray(picture).save(f"/run/frames/{number}.jpg", quality=95)
subprocess.run(["mount", "-t", "tmpfs", "share", "/usr/share"], check=True)
Path("/usr/share/libcamera/pipeline/virtual").mkdir(parents=True)
Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml").write_text(PIPELINE)
Path("/dev/dma_heap/vidbuf_cached").symlink_to("system")

opened = []
picamera2.Picamera2 = VirtualPicamera2
camera = PiCamera()
camera.configure(Settings(MemoryStore()).values)
results = {"columns": [], "copies": [], "stamps_ns": []}
for _ in range(12):  # more than there are buffers
    frame = next_frame()
    results["columns"].append(square_column(frame))
    results["copies"].append(frame.pixels.flags.owndata)
    results["stamps_ns"].append(frame.captured_ns)
    reading = Reading(frame.captured_ns)
    reading.outline = (100, 200, 320, 200, 320, 220, 100, 220)
    camera.aim(frame, reading, True)

began_ns = python_cpu_ns()
for _ in range(30):
    camera.aim(next_frame(), reading, True)
# For tools/rig/measure.py. The guest takes 2 ns an instruction.
results |= {"instructions": (python_cpu_ns() - began_ns) / 2 / 30, "added_mb": resident_mb() - before_mb}

time.sleep(2)
results["age_after_a_pause_s"] = -(next_frame().captured_ns - time.monotonic_ns()) / 1e9
results["queued_count"] = len(opened[0].completed_requests)

names = [*camera._first_controls(libcamera.controls, 10000), "ScalerCrop", "ExposureValue", "SensorTimestamp"]
results["unknown_controls"] = [
    name
    for name in names
    if not hasattr(libcamera.controls, name) and not hasattr(libcamera.controls.draft, name)
]

opened[0].stop()
try:
    while True:
        camera.read(0.02)
except OSError as error:
    results["stall"] = str(error)
results["column_after_recovery"] = square_column(next_frame())
results["still_open"] = [each.is_open for each in opened]
camera.close()
(OUT / "results.json").write_text(json.dumps(results))
