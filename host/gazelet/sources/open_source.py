"""What `--source` means."""

import re
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.link.serial_port import SerialTransport, find_port
from gazelet.link.transport import Transport
from gazelet_firmware.device.interfaces import Camera

Source = str | Path | Camera | None
USB = r"usb(:.+)?"


def is_device(source: str) -> bool:
    """Whether it tracks by itself, outside this process."""
    return bool(re.fullmatch(USB, source)) or _is_port(source)


def open_transport(source: Source, *, lockstep: bool = False, stills: bool = False) -> Transport:
    if source is None or (isinstance(source, str) and re.fullmatch(USB, source)):
        return SerialTransport(find_port((source or "")[4:]))
    if not isinstance(source, Camera) and _is_port(str(source)):
        return SerialTransport(str(source))
    from gazelet.sources.local import LocalTransport
    from gazelet.sources.method_follower import follow_method

    camera = source if isinstance(source, Camera) else open_camera(source, lockstep=lockstep)
    camera.stills = camera.stills or stills
    try:
        transport = LocalTransport(camera)
    except BaseException:
        camera.close()
        raise
    if camera is not source:
        follow_method(transport.device)
    if source == "picamera":
        from gazelet.sources.ribbon_camera import follow_head

        follow_head(transport.device)
    return transport


def open_camera(source: str | Path, *, lockstep: bool = False) -> Camera:
    """Files are always in lock-step, and the simulator on request."""
    # Imported late, so that talking to a device loads neither OpenCV nor numba.
    if match := re.fullmatch(r"(?:webcam:?|/dev/video)(\d*)", source if isinstance(source, str) else ""):
        from gazelet.sources.webcam import Webcam

        return Webcam(int(match[1] or 0))
    if source == "picamera":
        from gazelet.sources.ribbon_camera import open_ribbon_camera

        return open_ribbon_camera()
    if match := re.fullmatch(r"sim(?::(\d+))?", source if isinstance(source, str) else ""):
        from gazelet.sources.simulated import SimulatedSource

        return SimulatedSource.from_seed(int(match[1] or 0), live=not lockstep)
    if _is_port(str(source)):
        raise GazeletError(f"{source} is a port, and a camera is needed. Give sim, webcam or a file.")
    if not source or not Path(source).exists():
        raise GazeletError(
            f"There is no camera, file or folder '{source}'. A source is a serial port, usb[:SERIAL], "
            "webcam[:N], picamera, sim[:SEED], a video, a recording or a folder of pictures."
        )
    from gazelet.sources.files import open_files

    return open_files(Path(source))


def _is_port(name: str) -> bool:
    if re.fullmatch(r"/dev/video\d+", name) or Path(name).is_dir() or Path(name).is_file():
        return False
    return (
        bool(re.match(r"\w+://|/dev/|(\\\\\.\\)?COM\d+$", name, re.IGNORECASE)) or Path(name).is_char_device()
    )
