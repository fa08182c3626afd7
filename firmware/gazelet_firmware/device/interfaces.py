"""What a board hands to the device loop, and what a service adds to it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..formats.reading import Reading
    from ..imaging.frame import Frame
    from ..protocol.codec import Message

    Handlers = dict[type[Message], Callable[[Any], Message | None]]


class Camera:
    # A live camera runs by itself, and stamps its frames by the device's clock. Any other is in
    # lock-step: it keeps its own time, and is read only when the host pulls, so no frame is lost.
    live = True
    stills = False  # each frame is unrelated to the last

    def read(self, timeout_s: float) -> "Frame | None":
        """The newest frame, valid until the next call, or None if none came in time.

        After an exception from a live camera the loop calls again, so reopen it then.
        A lock-step camera returns None at its end.
        """
        raise NotImplementedError

    def describe(self) -> "dict[str, Any]":
        """Facts for the host: `name`, and any others."""
        return {"name": type(self).__name__}

    def look_at(self, x: float, y: float) -> None:
        """Directs a simulated person to these fractions of the screen. Real cameras ignore it."""

    def close(self) -> None:
        """Called by whoever made the camera."""


class Link:
    """A byte stream to the host. After an OSError the loop calls again, so reopen it then."""

    def read(self) -> bytes:
        """What has arrived, without waiting."""
        raise NotImplementedError

    def write(self, content: memoryview) -> int:
        """Takes what fits without waiting, and returns the count."""
        raise NotImplementedError

    def wait(self, timeout_s: float) -> None:
        """Sleeps until there is something to read, or for this long. Never raises, even when unplugged."""
        raise NotImplementedError


class Store:
    def load(self, name: str) -> bytes:
        """Empty when nothing whole is stored."""
        raise NotImplementedError

    def save(self, name: str, content: bytes) -> None:
        """Whenever this is cut short, `load` gives the old content or the new."""
        raise NotImplementedError


class MemoryStore(Store):
    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def load(self, name: str) -> bytes:
        return self._contents.get(name, b"")

    def save(self, name: str, content: bytes) -> None:
        self._contents[name] = content


class Clock:
    def now_ns(self) -> int:
        """Never goes back, and never wraps."""
        raise NotImplementedError


class Service:
    """One thing that a device does. `Device.add` joins it to the loop, which survives its exceptions."""

    capabilities: "tuple[str, ...]" = ()

    def handlers(self) -> "Handlers":
        """By message class. A handler returns its reply, or raises ValueError to refuse with that text."""
        return {}

    def on_reading(self, reading: "Reading", frame: "Frame | None") -> None:
        """Once a frame. While the camera gives none, twice a second with no frame and a lost reading."""

    def on_step(self, now_ns: int) -> None:
        """Once a turn of the loop, frame or no frame."""

    def on_problem(self, problem: str) -> None:
        """Called for each problem that differs from the last one."""
