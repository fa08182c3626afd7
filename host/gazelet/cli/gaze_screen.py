"""The screen that a command reports to other programs."""

from gazelet.cli.options import choose_screen
from gazelet.client.client import Client
from gazelet.screen import Screen
from gazelet.storage.profile import require_same_screen


def gaze_screen(
    client: Client, size_px: str | None, size_mm: str | None, fallback: Screen | None = None
) -> Screen:
    """The options may add millimetres, and may not contradict a calibration."""
    profile = client.known_profile()
    calibrated = profile.screen if profile else client.screen
    chosen = choose_screen(size_px, size_mm, calibrated or client.info.simulated_screen or fallback)
    if calibrated:
        require_same_screen(calibrated, chosen, "--screen")
    return chosen
