"""Stands in for picamera2 with what libcamera's virtual camera lacks: a Camera Module 3's modes and
controls, a padded stride, and controls that take effect some frames late."""

import sys
import time
import types
from collections import deque
from contextlib import contextmanager

import numpy as np

STRIDE = 704
LAG_FRAMES = 3
MOST_STOPS = np.log2(0.9 / 0.16)  # libcamera's cap on its target brightness, over the usual target
MODULE_3 = [
    {"size": (1536, 864), "fps": 120.13, "bit_depth": 10, "crop_limits": (768, 432, 3072, 1728)},
    {"size": (2304, 1296), "fps": 56.03, "bit_depth": 10, "crop_limits": (0, 0, 4608, 2592)},
    {"size": (4608, 2592), "fps": 14.35, "bit_depth": 10, "crop_limits": (0, 0, 4608, 2592)},
]
CONTROLS = {"FrameDurationLimits", "ScalerCrop", "ExposureValue", "AfMode", "LensPosition", "Sharpness"}
CONTROLS |= {"AeFlickerMode", "AeFlickerPeriod", "AeExposureMode"}


class Sensor:
    """`expose(controls)` gives a 480 x 640 picture, or None for no frame. Tests may replace it."""

    def __init__(self, expose, now_ns=time.monotonic_ns, model="imx708"):
        self.expose = expose
        self.now_ns = now_ns
        self.model = model
        self.connected = True
        self.webcam = False
        self.cameras = []
        self.leaked_pipes = 0

    def modules(self):
        picamera2, libcamera = types.ModuleType("picamera2"), types.ModuleType("libcamera")
        picamera2.Picamera2 = lambda: _Picamera2(self)
        picamera2.Picamera2.global_camera_info = lambda: [{"Model": self.model, "Num": 0}] * self.connected
        picamera2.MappedArray = _mapped_array
        libcamera.Transform = dict
        libcamera.ColorSpace = types.SimpleNamespace(Sycc=lambda: "sycc")
        libcamera.controls = _Names()
        return {"picamera2": picamera2, "libcamera": libcamera}

    def install(self):
        sys.modules.update(self.modules())


class _Names:
    def __getattr__(self, _):
        return self


class _Picamera2:
    sensor_modes = MODULE_3
    camera_controls = CONTROLS

    def __init__(self, sensor):
        if not sensor.connected:
            sensor.leaked_pipes += 1
            raise IndexError("list index out of range")
        sensor.cameras.append(self)
        self.camera_properties = {"Model": sensor.model, "UnitCellSize": (1400, 1400)}
        self.controls, self.held, self.jobs, self.closed = {}, 0, 0, False
        self._sensor = sensor
        if sensor.webcam:
            self.sensor_modes, self.camera_controls = [{"format": "MJPEG"}, {"format": "YUYV"}], set()
            self.camera_properties = {"Model": "USB Camera"}

    def create_video_configuration(self, main, **more):
        return {"main": main, **more}

    def configure(self, configuration):
        self.configuration = configuration

    def set_controls(self, controls):
        if unknown := set(controls) - CONTROLS:
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        self.controls = self.controls | controls

    def start(self):
        self._pipeline = deque([self.controls] * LAG_FRAMES)

    def capture_request(self, wait):
        self.jobs += 1
        return "job"

    def wait(self, job, timeout):
        applied = self._pipeline[0]
        stops = min(applied.get("ExposureValue", 0), MOST_STOPS)
        picture = self._sensor.expose(applied | {"ExposureValue": stops})
        if picture is None:
            raise TimeoutError
        controls = self._pipeline.popleft()
        self._pipeline.append(self.controls)
        self.jobs -= 1
        self.held += 1
        metadata = {"SensorTimestamp": self._sensor.now_ns()}
        if self._sensor.webcam:
            assert self.configuration["main"]["format"] == "YUYV"
            planes = np.dstack([picture, np.full_like(picture, 128)])
        else:
            planes = np.full((720, STRIDE), 255, np.uint8)
            planes[:480, :640] = picture
            metadata |= {"ExposureTime": 8000, "ScalerCrop": controls["ScalerCrop"]}
        planes.flags.writeable = False
        self.planes = planes
        return types.SimpleNamespace(planes=planes, get_metadata=lambda: metadata, release=self._release)

    def _release(self):
        self.held -= 1

    def cancel_all_and_flush(self):
        self.jobs = 0

    def close(self):
        self.closed = True


@contextmanager
def _mapped_array(request, stream, write):
    yield types.SimpleNamespace(array=request.planes)
