"""The devices and webcams that are plugged in, by name. Listing them switches none on."""

from dataclasses import dataclass

from gazelet.errors import GazeletError
from gazelet.link.serial_port import find_ports

DEVICE = "The gazelet device"


@dataclass(frozen=True)
class NamedCamera:
    name: str
    source: str  # as --source takes it
    socket: str = ""  # the system's name for where a webcam is plugged in


def list_cameras() -> list[NamedCamera]:
    return _list_devices() + _list_webcams()


def _list_devices() -> list[NamedCamera]:
    numbers = (port.serial_number for port in find_ports())
    return [NamedCamera(DEVICE, f"usb:{number}" if number else "usb") for number in numbers]


def _list_webcams() -> list[NamedCamera]:
    from cv2 import videoio_registry
    from cv2_enumerate_cameras import enumerate_cameras, supported_backends

    # Each backend has its own numbers, and OpenCV opens by the first that it was built with.
    backend = max(supported_backends, key=videoio_registry.hasBackend)
    found = sorted(enumerate_cameras(backend), key=lambda each: each.index)
    return [
        NamedCamera(each.name or "A webcam", f"webcam:{each.index}", each.path or str(each.index))
        for each in found
    ]


def find_again(camera: NamedCamera) -> str:
    """Its source today. A webcam's number changes with what else is plugged in, so its name decides."""
    if camera.name == DEVICE and camera not in _list_devices():
        raise GazeletError(f"{DEVICE} is not plugged in. Check its cable, and give it a minute to start.")
    if not camera.socket:
        return camera.source
    namesakes = [each for each in _list_webcams() if each.name == camera.name]
    if not namesakes:
        raise GazeletError(f"{camera.name} is not plugged in. Check its cable.")
    return max(namesakes, key=lambda each: each.socket == camera.socket).source
