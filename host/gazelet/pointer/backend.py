"""Where mouse states go."""

from collections.abc import Sequence

from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import Mouse


class PointerBackend:
    """This one moves nothing, as suits a simulated person: their clicks must not reach a real desktop."""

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
        """Lets go of any button."""
