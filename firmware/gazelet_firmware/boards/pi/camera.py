"""A Raspberry Pi camera through picamera2, which lists USB webcams after any ribbon camera."""

import contextlib
import time
from typing import Any

import numpy as np

from ...device.interfaces import Camera, Service
from ...device.state import DeviceState
from ...formats.method_table import METHOD_TABLE
from ...formats.reading import Reading
from ...imaging.frame import Frame
from .exposure import Exposure
from .sensor_crop import FRAME_HEIGHT, FRAME_WIDTH, WIDTH, Box, SensorCrop, choose_mode

# The makers' lenses. The Global Shutter and High Quality cameras have none of their own.
LENS_MM = {"ov5647": 3.6, "imx219": 3.04, "imx708": 4.74, "imx708_wide": 2.75}
SETTINGS = ("camera_rate_hz", "mains_hz", "focus_mm", "lens_mm", "upside_down")
LONGEST_FRAME_US = 33333
BUFFER_COUNT = 4  # one being read, one newest, and two for the sensor
SILENCE_S = 2.5


class PiCamera(Camera):
    """Opens at the first read, and again after any error or change of settings."""

    def __init__(self) -> None:
        self._settings: dict[str, Any] = {}
        self._camera: Any = None
        self._job: Any = None
        self._held = contextlib.ExitStack()
        self._facts: dict[str, Any] = {"name": "Raspberry Pi camera"}
        self._asked: dict[str, Any] = {}
        self._heard_s = 0.0
        self._webcam = False
        self._cropper: SensorCrop | None = None
        self._crop: Box | None = None
        self._exposure = Exposure()

    def configure(self, settings: dict[str, Any]) -> None:
        wanted = {name: settings[name] for name in SETTINGS}
        if wanted != self._settings:
            self._settings = wanted
            self.close()

    def describe(self) -> dict[str, Any]:
        return self._facts

    def read(self, timeout_s: float) -> Frame | None:
        try:
            self._held.close()
            if self._camera is None:
                self._open()
            return self._capture(timeout_s)
        except Exception as error:
            self.close()
            raise OSError(
                f"The camera failed: {str(error) or type(error).__name__}. Unplug the device, and check both "
                "ends of the camera's cable."
            ) from error

    def aim(self, frame: Frame, reading: Reading, follow: bool) -> None:
        """Expose for the head in the frame just read, and crop to it."""
        stops = self._exposure.meter(frame, reading.outline + reading.windows)
        controls: dict[str, Any] = {"ExposureValue": stops}
        if self._cropper and self._crop:
            outline = reading.outline if follow else ()
            controls["ScalerCrop"] = self._cropper.follow(self._crop, outline, frame.captured_ns)
        self._ask(controls)

    def close(self) -> None:
        camera, self._camera, self._job = self._camera, None, None
        # A failed camera may raise again here. It is dropped either way.
        with contextlib.suppress(Exception):
            self._held.close()
        if camera is not None:
            with contextlib.suppress(Exception):
                camera.cancel_all_and_flush()
                camera.close()

    def _open(self) -> None:
        # Imported here, so that a broken installation is reported to the host like any camera fault.
        import libcamera
        from picamera2 import Picamera2

        # Without a camera, Picamera2() raises after it has opened a pipe, which it may leave open.
        if not Picamera2.global_camera_info():
            raise OSError("none was found")
        settings = self._settings
        camera = self._camera = Picamera2()
        mode = choose_mode(camera.sensor_modes, settings["camera_rate_hz"])
        # Nearly every USB webcam has this format, whose even bytes are the grey picture.
        self._webcam = not mode and any(each.get("format") == "YUYV" for each in camera.sensor_modes)
        flip = settings["upside_down"] and not self._webcam
        camera.configure(
            camera.create_video_configuration(
                {"format": "YUYV" if self._webcam else "YUV420", "size": (FRAME_WIDTH, FRAME_HEIGHT)},
                sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]} if mode else {},
                transform=libcamera.Transform(hflip=flip, vflip=flip),
                colour_space=libcamera.ColorSpace.Sycc(),  # the video default limits grey to 16 to 235
                buffer_count=BUFFER_COUNT,
                queue=True,  # keeps the newest finished frame, and only that
            )
        )
        model = camera.camera_properties["Model"]
        focal_px = self._focal_px(model.removesuffix("_noir"))
        rate_hz = min(settings["camera_rate_hz"], mode["fps"]) if mode else settings["camera_rate_hz"]
        self._facts = {"name": model, "rate_hz": rate_hz, "lens_known": focal_px is not None}
        self._cropper, self._crop, self._exposure, self._asked = None, None, Exposure(), {}
        if mode:
            limits = Box(*mode["crop_limits"])
            self._cropper = SensorCrop(limits, max(1, round(limits.width / mode["size"][WIDTH])), focal_px)
        self._ask(self._first_controls(libcamera.controls, round(1e6 / rate_hz)))
        camera.start()
        self._heard_s = time.monotonic()

    def _focal_px(self, model: str) -> float | None:
        lens_mm = self._settings["lens_mm"] or LENS_MM.get(model)
        pixel_nm = self._camera.camera_properties.get("UnitCellSize")
        return lens_mm * 1e6 / pixel_nm[WIDTH] if lens_mm and pixel_nm else None

    def _first_controls(self, controls: Any, frame_us: int) -> dict[str, Any]:
        first = {
            "FrameDurationLimits": (frame_us, max(frame_us, LONGEST_FRAME_US)),
            "AeExposureMode": controls.AeExposureModeEnum.Short,
            # Both move edges, which the tracker places to a fraction of a pixel.
            "NoiseReductionMode": controls.draft.NoiseReductionModeEnum.Minimal,
            "Sharpness": 0.0,
            # Autofocus would change the focal length.
            "AfMode": controls.AfModeEnum.Manual,
            "LensPosition": 1000 / self._settings["focus_mm"],
        }
        if self._settings["mains_hz"]:
            first["AeFlickerMode"] = controls.AeFlickerModeEnum.Manual
            first["AeFlickerPeriod"] = 500_000 // self._settings["mains_hz"]
        if self._cropper:
            first["ScalerCrop"] = self._cropper.wide
        return first

    def _ask(self, controls: dict[str, Any]) -> None:
        fresh = {name: value for name, value in controls.items() if self._asked.get(name) != value}
        if fresh:
            self._asked |= fresh
            known = self._camera.camera_controls  # setting an unknown one raises
            plain = {k: tuple(v) if isinstance(v, Box) else v for k, v in fresh.items() if k in known}
            self._camera.set_controls(plain)

    def _capture(self, timeout_s: float) -> Frame | None:
        from picamera2 import MappedArray

        # A job that timed out stays queued, so it is waited for again and never made twice.
        self._job = self._job or self._camera.capture_request(wait=False)
        try:
            request = self._camera.wait(self._job, timeout_s)
        except TimeoutError:
            if time.monotonic() - self._heard_s > SILENCE_S:
                raise TimeoutError(f"no frame came for {SILENCE_S} s") from None
            return None
        self._job, self._heard_s = None, time.monotonic()
        self._held.callback(request.release)
        planes = self._held.enter_context(MappedArray(request, "main", write=False)).array
        metadata = request.get_metadata()
        # The crop that made this frame, which lags the one asked for.
        self._crop = Box(*metadata["ScalerCrop"]) if "ScalerCrop" in metadata else None
        if self._webcam:  # It may have chosen another size, and cannot flip.
            turn = -1 if self._settings["upside_down"] else 1
            grey = np.ascontiguousarray(planes[::turn, ::turn, 0])
        else:
            grey = planes[:FRAME_HEIGHT]
        height, stride = grey.shape
        frame = Frame(
            grey.reshape(-1),
            stride if self._webcam else FRAME_WIDTH,
            height,
            stride,
            # The stamp is taken at readout, and the eye was seen in the middle of the exposure before it.
            metadata["SensorTimestamp"] - metadata.get("ExposureTime", 0) * 500,
            self._cropper.optics(self._crop) if self._cropper and self._crop else None,
        )
        self._held.callback(setattr, frame, "pixels", bytearray())  # a buffer in use cannot be unmapped
        return frame


class CameraControl(Service):
    """Tells the camera the settings, and where the head is."""

    def __init__(self, device: DeviceState, camera: PiCamera) -> None:
        self._device = device
        self._camera = camera

    def on_step(self, now_ns: int) -> None:
        self._camera.configure(self._device.settings.values)

    def on_reading(self, reading: Reading, frame: Frame | None) -> None:
        if frame:
            # The classic methods learn from places in the frame, so their frame must stand still.
            classic = METHOD_TABLE[self._device.trackers.current().method].baseline
            self._camera.aim(frame, reading, self._device.settings["follow_head"] and not classic)
