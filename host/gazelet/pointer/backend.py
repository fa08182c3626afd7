"""The interface to whatever moves the system's pointer."""

from collections.abc import Sequence

from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import Mouse


class PointerBackend:
    """The base class moves nothing. It is for a simulated person, whose clicks must not reach a desktop."""

    exact = True  # the pointer lands on the very pixel that was sent
    paused = False

    def __init__(self, screen: Screen) -> None:
        self.screen = screen

    def send(self, states: Sequence[Mouse]) -> None:
        """In the calibrated screen's pixels."""

    def switch_is_down(self) -> bool:
        return False

    def set_paused(self, paused: bool) -> None:
        self.paused = paused

    def close(self) -> None:
        """Releases any button."""
