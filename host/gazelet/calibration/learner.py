"""Learning while the pointer is in use: the correction at once, and the profile while nobody needs it."""

import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from gazelet.calibration import later_days
from gazelet.calibration.later_days import LOOKS_A_DAY, StoredLook
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.pointer.preferences import KEEP_EYE_PICTURES, Preferences
from gazelet.records.looks import Look
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, load_samples, usable_profile
from gazelet.training.samples import SETTLE_S, TrainingSample

FRAME_STEP_S, RECENT_S = 0.09, 12.0
IDLE_S = 60.0


class Learner:
    """`path` is the profile in use, if this computer has it. Without `enabled`, only recentering is taken.

    The profile learns from pictures of the eyes, so only if its preferences ask for those to be kept.
    """

    def __init__(self, client: Client, path: Path | None, enabled: bool = True) -> None:
        self._client, self._enabled = client, enabled
        self._recent: deque[Capture] = deque(maxlen=round(RECENT_S / FRAME_STEP_S))
        self._unsaved: deque[StoredLook] = deque(maxlen=LOOKS_A_DAY)
        self._worker: threading.Thread | None = None
        self._better: tuple[Profile, Profile] | None = None  # the old one, and the new
        self._tried_day = 0
        self._problem, self._away = "", False
        self._profile: Profile | None = None
        self.follow(path)

    @property
    def wants_observations(self) -> bool:
        if self._enabled and self._path and self._profile:
            with suppress(GazeletError):  # the pointer tells of preferences that cannot be read
                return bool(Preferences(self._client, self._path).load().get(KEEP_EYE_PICTURES))
        return False

    def follow(self, path: Path | None) -> None:
        """Call it whenever the profile may have been replaced."""
        profile = usable_profile(path) if path else None
        if profile != self._profile:
            self._unsaved.clear()
            self._recent.clear()
        self._path, self._profile = path, profile

    def note(self, captures: Iterable[Capture]) -> None:
        for capture in captures:
            last_s = self._recent[-1].sample.time_s if self._recent else -FRAME_STEP_S
            is_due = abs(capture.sample.time_s - last_s) >= FRAME_STEP_S
            if is_due and capture.observation and capture.sample.valid:
                self._recent.append(capture)

    def confirm(self, looks: list[Look]) -> None:
        """Empties the list."""
        taken, looks[:] = list(looks), []
        recentering = any(look.deliberate for look in taken)
        for look in taken if self._client.learns and (self._enabled or recentering) else ():
            used = self._client.confirm(**look._asdict())
            if used and not recentering:  # a round of the corners gives no exact places
                self._keep(look)

    def rest(self, idle_s: float) -> None:
        """`idle_s` is for how long there has been no gaze. Training would slow the pointer, so it waits."""
        self._away = idle_s >= IDLE_S
        if not self._away or (self._worker and self._worker.is_alive()):
            return
        if self._better:
            self._adopt()
        elif self._unsaved and self._path and self._profile:
            arguments = self._path, self._profile, list(self._unsaved)
            self._unsaved.clear()
            self._worker = threading.Thread(
                target=self._work, args=arguments, name="gazelet learning", daemon=True
            )
            self._worker.start()

    def take_problem(self) -> str:
        """Why the looks could not be saved or learned from: once, when the person is back to read it."""
        if self._away or not self._problem:
            return ""
        problem, self._problem = self._problem, ""
        return problem

    def close(self) -> None:
        """Raises GazeletError if the last looks cannot be saved."""
        looks = list(self._unsaved)
        self._unsaved.clear()
        if looks and self._path and self._profile:
            self._save(self._path, self._profile, looks)

    def _keep(self, look: Look) -> None:
        day = date.today().toordinal()
        frames = [
            TrainingSample(sample.time_s, look.x_px, look.y_px, observation, day)
            for sample, observation in self._recent
            if 0 <= look.time_s - sample.time_s <= look.duration_s
        ]
        if frames:
            shown = replace(frames[0], time_s=frames[0].time_s - SETTLE_S, observation=b"")
            self._unsaved.append((shown, *frames))

    def _save(self, path: Path, profile: Profile, looks: list[StoredLook]) -> None:
        if self.wants_observations:  # the person may have changed their mind since
            with profile_store.locked(path):
                later_days.add_looks(path, profile, looks)

    def _work(self, path: Path, profile: Profile, looks: list[StoredLook]) -> None:
        try:
            self._save(path, profile, looks)
            day = looks[-1][0].sitting
            if day != self._tried_day and later_days.can_validate(path, profile):
                self._tried_day = day
                if better := later_days.improved(path, profile):
                    self._better = profile, better
        except (GazeletError, OSError) as error:  # the profile in use stays, and pointing must go on
            self._problem = f"Today's looks could not be learned. {error}"

    def _adopt(self) -> None:
        assert self._better
        (old, new), path, self._better = self._better, self._path, None
        if path:
            with profile_store.locked(path):
                if usable_profile(path) == old:
                    # Uploaded first: a failure then leaves both copies as they were.
                    self._client.install(new)
                    profile_store.save(path, new, load_samples(path))
            self.follow(path)
