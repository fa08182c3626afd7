import itertools
import sys
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gazelet
from gazelet_firmware.boards.pi import camera as camera_module
from gazelet_firmware.boards.pi.camera import PiCamera
from gazelet_firmware.boards.pi.sensor_crop import Box, SensorCrop, choose_mode
from gazelet_firmware.device.interfaces import MemoryStore
from gazelet_firmware.device.settings import Settings
from gazelet_firmware.formats.reading import Reading
from support.pi_camera import MODULE_3, MOST_STOPS, STRIDE, Sensor

DEFAULTS = Settings(MemoryStore()).values
PICTURE = np.random.default_rng(0).integers(0, 200, (480, 640), np.uint8)
MODULE_2 = [
    {"size": size, "fps": fps, "bit_depth": bits, "crop_limits": limits}
    for size, limits, rates in [
        ((640, 480), (1000, 752, 1280, 960), (206, 206)),
        ((1640, 1232), (0, 0, 3280, 2464), (41, 83)),
        ((1920, 1080), (680, 692, 1920, 1080), (47, 47)),
        ((3280, 2464), (0, 0, 3280, 2464), (21, 21)),
    ]
    for bits, fps in zip((10, 8), rates, strict=True)
]
GLOBAL_SHUTTER = [{"size": (1456, 1088), "fps": 60.38, "bit_depth": 10, "crop_limits": (0, 0, 1456, 1088)}]


@pytest.fixture
def sensor(monkeypatch):
    sensor = Sensor(lambda controls: PICTURE, itertools.count(10**9, 20_000_000).__next__)
    for name, module in sensor.modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    return sensor


@pytest.fixture
def camera(sensor):
    camera = PiCamera()
    camera.configure(DEFAULTS)
    return camera


def see(camera, outline_of, frame_count, follow=True):
    for _ in range(frame_count):
        frame = camera.read(1)
        reading = Reading(frame.captured_ns)
        reading.outline = outline_of(frame)
        camera.aim(frame, reading, follow)
        yield frame


@pytest.mark.parametrize(
    ("modes", "rate_hz", "expected"),
    [
        (MODULE_3, 90, ((1536, 864), 10)),
        (MODULE_2, 90, ((1640, 1232), 8)),
        (MODULE_2, 30, ((1640, 1232), 10)),
        (GLOBAL_SHUTTER, 90, ((1456, 1088), 10)),
    ],
)
def test_the_fastest_mode_that_sees_enough_is_chosen(modes, rate_hz, expected):
    mode = choose_mode(modes, rate_hz)
    assert (mode["size"], mode["bit_depth"]) == expected


def test_a_frame_is_the_padded_luma_itself_stamped_at_mid_exposure(camera, sensor):
    frame = camera.read(1)
    assert (frame.width, frame.height, frame.stride) == (640, 480, STRIDE)
    assert np.array_equal(frame.pixels.reshape(480, STRIDE)[:, :640], PICTURE)
    assert np.shares_memory(frame.pixels, sensor.cameras[0].planes)
    assert frame.captured_ns == 10**9 - 4_000_000


def test_each_buffer_is_given_back_and_a_late_frame_is_asked_for_once(camera, sensor):
    for picture in [PICTURE, None, None, PICTURE, PICTURE]:
        sensor.expose = lambda controls, picture=picture: picture
        assert (camera.read(0) is None) == (picture is None)
        assert sensor.cameras[0].held + sensor.cameras[0].jobs == 1
    camera.close()
    assert sensor.cameras[0].held == 0


def test_settings_reach_the_camera(camera, sensor):
    camera.read(1)
    camera.configure(DEFAULTS | {"dwell_s": 2})
    camera.read(1)
    camera.configure(DEFAULTS | {"mains_hz": 60, "focus_mm": 500, "upside_down": True, "camera_rate_hz": 50})
    camera.read(1)
    first, second = sensor.cameras
    assert first.closed
    assert (first.controls["AeFlickerPeriod"], second.controls["AeFlickerPeriod"]) == (10000, 8333)
    assert (second.controls["LensPosition"], second.controls["FrameDurationLimits"][0]) == (2, 20000)
    assert second.configuration["transform"] == {"hflip": True, "vflip": True}


def test_it_recovers_from_a_camera_that_stalls_and_goes(camera, sensor, monkeypatch):
    camera.read(1)
    monkeypatch.setattr(camera_module, "SILENCE_S", -1)
    sensor.expose, sensor.connected = lambda controls: None, False
    with pytest.raises(OSError, match=r"no frame came.*cable"):
        camera.read(0)
    with pytest.raises(OSError, match="none was found"):
        camera.read(0)
    assert sensor.leaked_pipes == 0
    sensor.expose, sensor.connected = lambda controls: PICTURE, True
    assert camera.read(0).width == 640
    assert [opened.closed for opened in sensor.cameras] == [True, False]


@pytest.mark.parametrize("skin", [0.04, 0.9])
def test_exposure_settles_on_the_face_whatever_is_behind_it(camera, sensor, skin):
    light = np.full((480, 640), 1.0 - skin)
    light[200:300, 200:400] = skin
    sensor.expose = lambda c: (255 * (light * 2 ** c.get("ExposureValue", 0)).clip(0, 1) ** (1 / 2.2)).round()
    face = (200, 200, 400, 200, 400, 300, 200, 300)
    levels = [int(frame.pixels[250 * STRIDE + 300]) for frame in see(camera, lambda _: face, 300, False)]
    assert 105 <= min(levels[200:]) == max(levels[200:]) <= 135


def test_a_face_too_dark_to_expose_does_not_wind_the_compensation_up(camera, sensor):
    sensor.expose = lambda controls: np.full((480, 640), 10)
    list(see(camera, lambda _: (200, 200, 400, 300), 300, False))
    assert sensor.cameras[0].controls["ExposureValue"] == pytest.approx(MOST_STOPS, abs=0.05)


def strip_at(x, y, half_width=0.1):
    """A strip at these tangents from the lens's axis, as each frame shows it."""

    def outline_of(frame):
        optics = frame.optics
        left, right = (optics.centre_x + optics.focal_px * (x + side) for side in (-half_width, half_width))
        row = optics.centre_y + optics.focal_px * y
        return (left, row - 5, right, row - 5, right, row + 5, left, row + 5)

    return outline_of


def test_the_crop_closes_in_on_the_head_rests_and_widens_when_it_goes(camera):
    head = strip_at(0.15, -0.05)
    frames = list(see(camera, head, 100))
    assert frames[0].optics.focal_px == pytest.approx(4.74 / 1.4e-3 * 640 / 2304)
    assert (frames[0].optics.centre_x, frames[0].optics.centre_y) == (319.5, 239.5)
    left, top, right = head(frames[-1])[:3]
    assert ((left + right) / 2, top, right - left) == pytest.approx((320, 235, 288), abs=6)
    assert len({(frame.optics.focal_px, frame.optics.centre_x) for frame in frames}) == 2
    assert vars(list(see(camera, lambda _: (), 40))[-1].optics) == vars(frames[0].optics)


def test_an_unknown_lens_gives_no_optics_and_a_fixed_crop(camera, sensor):
    sensor.model = "imx296"
    assert list(see(camera, lambda _: (0, 0, 200, 0, 200, 20, 0, 20), 50))[-1].optics is None
    assert sensor.cameras[0].controls["ScalerCrop"] == (1152, 432, 2304, 1728)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(MODULE_2 + MODULE_3 + GLOBAL_SHUTTER),
    st.lists(st.floats(-2000, 2000), min_size=8, max_size=8),
)
def test_a_crop_keeps_the_frames_shape_and_stays_on_the_sensor(mode, outline):
    limits = Box(*mode["crop_limits"])
    view = SensorCrop(limits, round(limits.width / mode["size"][0]), 3000)
    crop = view.follow(view.wide, outline, 10**9)
    assert crop.width * 3 == crop.height * 4
    assert limits.left <= crop.left <= limits.left + limits.width - crop.width
    assert limits.top <= crop.top <= limits.top + limits.height - crop.height


@pytest.mark.parametrize("upside_down", [False, True])
def test_a_usb_webcam_stands_in_for_the_ribbon_camera(sensor, camera, upside_down):
    sensor.webcam, sensor.expose = True, lambda controls: PICTURE[:360]
    camera.configure(DEFAULTS | {"upside_down": upside_down})
    frame = next(see(camera, lambda _: (10, 10, 200, 10, 200, 40, 10, 40), 1))
    assert (frame.width, frame.height, frame.stride, frame.optics) == (640, 360, 640, None)
    assert (frame.pixels == np.rot90(PICTURE[:360], 2 * upside_down).ravel()).all()
    assert not camera.describe()["lens_known"]


def test_the_host_takes_the_ribbon_camera_as_a_source(sensor, fake_tracking):
    sensor.now_ns = time.perf_counter_ns
    with gazelet.connect("picamera") as client:
        assert client.info.lens_known
        next(iter(client.samples()))
    assert [(each.closed, "ExposureValue" in each.controls) for each in sensor.cameras] == [(True, True)]


def test_the_host_says_why_it_has_no_ribbon_camera(sensor, monkeypatch):
    sensor.connected = False
    with pytest.raises(gazelet.GazeletError, match="both ends"):
        gazelet.connect("picamera")
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(gazelet.GazeletError, match="python3-picamera2"):
        gazelet.connect("picamera")
