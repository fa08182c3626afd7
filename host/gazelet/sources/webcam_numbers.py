"""Where a webcam may be after it was plugged in again. No other camera may be switched on in its place."""

from contextlib import suppress
from pathlib import Path

LATER_NUMBERS = 3


class WebcamNumbers:
    """Make it while the webcam is there. Linux names its cameras, and there only that name will do.

    Elsewhere a camera that goes takes the highest number with it, so any higher one is a new arrival.
    """

    def __init__(self, index: int, root: Path = Path("/")) -> None:
        self._index, self._root = index, root
        cameras = self._cameras()
        self._name, own_port = cameras.get(index, ("", None))
        self._other_ports = {port for _, port in cameras.values()} - {own_port}
        later = range(index + 1, index + 1 + LATER_NUMBERS)
        self._unnamed = [index, *(number for number in later if not (root / f"dev/video{number}").exists())]

    def candidates(self) -> list[int]:
        if not self._name:
            return self._unnamed
        cameras = sorted(self._cameras().items())
        return [
            number for number, (name, port) in cameras if name == self._name and port not in self._other_ports
        ]

    def _cameras(self) -> dict[int, tuple[str, Path]]:
        cameras = {}
        for node in self._root.glob("sys/class/video4linux/video[0-9]*"):
            with suppress(OSError, ValueError):  # it has just been unplugged
                cameras[int(node.name[5:])] = (node / "name").read_text("utf-8"), (node / "device").resolve()
        return cameras
