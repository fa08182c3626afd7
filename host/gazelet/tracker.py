"""The firmware's tracker, for programs that bring their own pictures."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from gazelet.errors import GazeletError
from gazelet.records.looks import LOOK_S, Look
from gazelet.records.sample import Sample
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, load_profile, require_same_method
from gazelet_firmware.formats.method_table import METHODS
from gazelet_firmware.tracking.correction import USED, Correction

if TYPE_CHECKING:
    from gazelet.records.frames import Image


class Tracker:
    """With no profile it takes the current one. With only a `method` it finds pupils and gives no gaze.

    Give `focal_px` if the profile was trained on frames whose focal length was known.
    """

    def __init__(
        self,
        profile: str | Path | Profile | None = None,
        *,
        method: str | None = None,
        focal_px: float | None = None,
    ) -> None:
        # Imported late, so that `import gazelet` loads neither OpenCV nor numba.
        from gazelet.records.frames import to_frame
        from gazelet_firmware.device.trackers import build_tracker

        if method and method not in METHODS:
            raise GazeletError(f"There is no method {method}. Choose from {', '.join(METHODS)}.")
        if not isinstance(profile, Profile) and (profile or not method):
            profile = load_profile(profile_store.locate(profile))
        self.profile = profile if isinstance(profile, Profile) else None
        if self.profile:
            require_same_method(self.profile.method, method)
        try:
            self._tracker = build_tracker(method or METHODS[0], self.profile.model if self.profile else b"")
        except ValueError as error:
            raise GazeletError(str(error)) from error
        self._tracker.eyes = self.profile.eyes if self.profile else "auto"
        self._to_frame = to_frame
        self._focal_px = focal_px
        self._count, self._time_s = 0, 0.0

    def process(self, image: "Image", time_s: float) -> Sample:
        """`image` is uint8, grey (H, W) or RGB (H, W, 3), and `time_s` is when it was captured."""
        if not math.isfinite(time_s):
            raise GazeletError(f"time_s is {time_s}. Give the picture's time in seconds.")
        reading = self._tracker.process(self._to_frame(image, int(time_s * 1e9), self._focal_px))
        self._count, self._time_s = self._count + 1, time_s
        return Sample.from_reading(reading, time_s, self._count - 1)

    def reset(self) -> None:
        """Call it when the next picture is unrelated to the last."""
        self._tracker.reset()

    def confirm(
        self,
        x_px: float,
        y_px: float,
        time_s: float | None = None,
        *,
        duration_s: float = LOOK_S,
        deliberate: bool = False,
    ) -> bool:
        """As `Client.confirm`. Left out, `time_s` is the last picture's."""
        look = Look(x_px, y_px, self._time_s if time_s is None else time_s, duration_s, deliberate).checked()
        times_ns = int(look.time_s * 1e9), int(duration_s * 1e9)
        return self._correction().confirm(x_px, y_px, *times_ns, deliberate) == USED

    @property
    def correction(self) -> bytes:
        """As `Client.correction`, but nothing is stored: keep these bytes to go on from them later."""
        return self._tracker.correction.to_bytes() if self._tracker.correction else b""

    @correction.setter
    def correction(self, correction: bytes) -> None:
        try:
            self._correction().load(correction)
        except ValueError as error:
            raise GazeletError(f'{error} Give what `correction` held, or b"".') from error

    def _correction(self) -> Correction:
        if not self._tracker.correction:
            raise GazeletError("There is no calibration to correct. Give the Tracker a profile.")
        return self._tracker.correction
