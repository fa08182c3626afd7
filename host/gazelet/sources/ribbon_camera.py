"""A Raspberry Pi's ribbon camera, for the host tool on that Pi's own desktop."""

from gazelet.errors import GazeletError
from gazelet_firmware.boards.pi.camera import CameraControl, PiCamera
from gazelet_firmware.device.interfaces import MemoryStore
from gazelet_firmware.device.loop import Device
from gazelet_firmware.device.settings import Settings


def open_ribbon_camera() -> PiCamera:
    camera = PiCamera()
    camera.configure(Settings(MemoryStore()).values)
    try:
        camera.read(0.0)
    except OSError as error:
        if isinstance(error.__cause__, ImportError):
            raise GazeletError(
                "The source picamera needs a Raspberry Pi with picamera2. Run `sudo apt install "
                "python3-picamera2`, and install gazelet in a venv made with --system-site-packages."
            ) from error
        raise GazeletError(
            f"The ribbon camera cannot be opened: {error.__cause__}. Close other programs that use it, "
            "or switch the Pi off and check both ends of its cable."
        ) from error
    return camera


def follow_head(device: Device) -> None:
    """Exposes for the head and crops to it, as on the device."""
    assert isinstance(device.camera, PiCamera)
    device.add(CameraControl(device, device.camera))
