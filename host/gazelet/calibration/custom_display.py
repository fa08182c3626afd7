"""`gazelet.calibrate`: a whole calibration, on a screen that the caller draws."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.storage.profile import usable_profile
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.method_table import follows_head

if TYPE_CHECKING:
    from gazelet.calibration.calibration_session import Attempt
    from gazelet.calibration.choreography import Cue


def calibrate(
    device: Client,
    screen: Screen,
    draw: "Callable[[Cue], None]",
    *,
    plan: str = "standard",
    profile: str | Path | None = None,
    still_head: bool = False,
) -> "Attempt":
    """Shows targets, trains and validates. The result replaces the old profile unless it is worse.

    `draw` returns once the cue is on the screen, and raises to cancel.
    """
    # Imported late, since they would add a third to the time of `import gazelet`.
    from gazelet.calibration.calibration_session import CalibrationSession
    from gazelet.calibration.display import CalibrationDisplay
    from gazelet.calibration.draft import Draft

    path = device.profile_path(profile)
    old, head_movement = usable_profile(path), not still_head and follows_head(device.method, plan)
    draft = Draft(SampleSet(device.method, screen, ()), old.eyes if old else "auto", plan, head_movement)
    try:
        return next(CalibrationSession(CalibrationDisplay(device, screen, draw), path).attempts(draft))
    finally:
        with suppress(GazeletError):  # a lost device resumes its pointer by itself
            device.stream()
