"""A device as programs use it, whether it is plugged in or runs in this process."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gazelet.client.receiver import Receiver
from gazelet.errors import GazeletError
from gazelet.link.identity import identify
from gazelet.link.transport import DeviceLostError, Transport
from gazelet.records.drift_checks import DriftCheck, RecentGaze
from gazelet.records.looks import LOOK_S, Look, describe_correction
from gazelet.screen import Screen
from gazelet.sources.open_source import Source, open_transport
from gazelet.storage import correction_store, profile_store
from gazelet.storage.log_writer import LogWriter
from gazelet.storage.profile import Profile, load_profile, require_same_method, usable_profile
from gazelet_firmware.protocol import messages
from gazelet_firmware.protocol.messages import TRIAL, CorrectionReply, Done
from gazelet_firmware.tracking.correction import USED

INSTALL_TIMEOUT_S = 180.0  # a new method may have to be compiled


class Client(Receiver):
    """A Receiver that also controls which calibration the device tracks with."""

    def __init__(self, transport: Transport, *, reconnect: bool = True) -> None:
        self.profile: Profile | None = None  # in use, where this client supplied it
        self.profile_names: dict[bytes, str] = {}  # by model, of those that were read from a file
        self._trial_method, self._trial_eyes = "", "auto"
        self._recent_gaze = RecentGaze()
        super().__init__(transport, reconnect=reconnect)
        self.connection.listen(messages.CorrectionReport, self._mark_correction)
        self._feed.listen(self._recent_gaze.note, True)

    @property
    def method(self) -> str:
        return self._trial_method or self.info.method

    @property
    def screen(self) -> Screen | None:
        """The calibrated screen. None while there is no calibration."""
        if self.profile:
            return self.profile.screen
        return None if self._trial_method else self.info.screen

    def require_gaze(self, method: str | None = None) -> Screen:
        """The calibrated screen. Raises GazeletError if there is none, or it is for another method."""
        if not self.screen:
            own_source = bool(self.local or self.info.simulated_screen)
            step = "`gazelet calibrate`" + " with the same --source" * own_source
            step = "`gazelet train` on a recording" if self.info.plays_file else step
            name = self.connection.transport.name
            raise GazeletError(
                self.info.model_problem
                or f"There is no calibration for {name}. Run {step}, or give --profile."
            )
        require_same_method(self.method, method)
        return self.screen

    @contextmanager
    def log(
        self, path: str | Path, screen: Screen | None = None, distance_mm: float | None = None
    ) -> Iterator[LogWriter]:
        """Writes each sample and marker to a new gaze log, whether or not the samples are read."""
        profile, name = self._named_profile()
        screen = screen or (profile.screen if profile else self.require_gaze())
        writer = LogWriter(
            Path(path),
            screen,
            profile,
            distance_mm,
            live=self.info.live,
            lens_known=self.info.lens_known,
            correction=self.describe_correction(),
            provenance=self._provenance(name),
        )
        with closing(writer), self.listening(writer.send):
            yield writer

    @property
    def learns(self) -> bool:
        """Whether the device's firmware takes confirmed looks."""
        return "confirm" in self.info.capabilities

    def require_learning(self) -> None:
        if not self.learns:
            name = self.connection.transport.name
            raise GazeletError(f"The firmware of {name} is too old to be corrected. Run `gazelet update`.")

    def confirm(
        self,
        x_px: float,
        y_px: float,
        time_s: float | None = None,
        *,
        duration_s: float = LOOK_S,
        deliberate: bool = False,
    ) -> bool:
        """Teaches the tracker that the eyes rested on this point up to `time_s`, by default until now.

        Returns whether the look was used: one without gaze is not, nor a lone odd one unless `deliberate`.
        """
        look = Look(x_px, y_px, self.now_s() if time_s is None else time_s, duration_s, deliberate).checked()
        time_ns = round(look.time_s * 1e9) + self.connection.clock.offset_ns * self.info.live
        request = messages.Confirm(x_px, y_px, time_ns, round(duration_s * 1e3), bool(deliberate))
        return self._correct(request).outcome == USED

    def check_drift(
        self,
        x_px: float,
        y_px: float,
        time_s: float | None = None,
        *,
        duration_s: float = LOOK_S,
        correct: bool = False,
    ) -> DriftCheck:
        """How far the gaze was from a point that the person was asked to look at. It is logged as a marker.

        The look is given as to `confirm`. With `correct` it is then confirmed, as a deliberate one.
        """
        look = Look(x_px, y_px, self.now_s() if time_s is None else time_s, duration_s).checked()
        if time_s is None and not self._subscriptions:  # no gaze has come yet
            self._start()
            time.sleep(duration_s)
            look = look._replace(time_s=self.now_s())
        check = self._recent_gaze.check(look)
        if correct and check.valid:
            check = replace(check, corrected=self.confirm(**look._replace(deliberate=True)._asdict()))
        self.mark(check.text, check.time_s)
        return check

    @property
    def correction(self) -> bytes:
        """All that confirmed looks have taught. Set it to an earlier value, or to b"", to undo them."""
        if not (self.learns and self.screen):
            return b""
        return self.connection.request(messages.ReadCorrection(), CorrectionReply).correction

    @correction.setter
    def correction(self, correction: bytes) -> None:
        self._correct(messages.SetCorrection(correction))

    def describe_correction(self) -> str:
        """The six numbers of the one in use, as logs state them. Empty if there is none."""
        packed = self.correction
        return describe_correction(packed, self.require_gaze()) if packed else ""

    def show_target(self, x: float, y: float) -> None:
        """Directs a simulated person to these fractions of the screen. A real device ignores it."""
        self.connection.send(messages.Target(x, y))

    def configure(self, **changes: Any) -> dict[str, Any]:
        """Change settings, which the device stores. Returns them all."""
        return self.connection.request(messages.Configure(changes), messages.Configuration).values

    def try_method(self, method: str, eyes: str = "auto") -> None:
        """Measure eyes with no model, until `end_trial` or the connection's end."""
        self._try(method, eyes, None)

    def try_profile(self, profile: Profile) -> None:
        """Track with this profile until `end_trial` or the connection's end. The stored one is kept."""
        self._try(profile.method, profile.eyes, profile)

    def end_trial(self) -> None:
        self._use("", None)

    def install(self, profile: Profile, **settings: Any) -> None:
        """Replace the device's stored model with the profile's, as one change with the settings."""
        self.upload("profile", messages.pack_profile(profile.model, {"eyes": profile.eyes} | settings))
        self.info = identify(self.connection)
        self._use("", profile)

    def uninstall(self) -> None:
        """Remove the stored model from the device."""
        self.connection.request(messages.ForgetModel(), Done, INSTALL_TIMEOUT_S)
        self.info = identify(self.connection)
        self.end_trial()

    def upload(self, purpose: str, content: bytes, progress: Callable[[int], None] | None = None) -> None:
        """`progress` is given the count of bytes sent."""
        request = self.connection.request
        request(messages.UploadBegin(len(content), hashlib.sha256(content).digest(), purpose), Done)
        for offset in range(0, len(content), messages.CHUNK_BYTES):
            chunk = content[offset : offset + messages.CHUNK_BYTES]
            request(messages.UploadChunk(offset, chunk), Done)
            if progress:
                progress(offset + len(chunk))
        request(messages.UploadCommit(), Done, INSTALL_TIMEOUT_S)

    def profile_path(self, profile: str | Path | None = None) -> Path:
        """A simulated person has a profile of their own, and never touches the current one."""
        if profile is None and self.info.simulated_screen:
            return profile_store.path_of(self.info.camera["name"])
        return profile_store.locate(profile)

    def stored_path(self) -> Path | None:
        """The saved profile whose model the device stores, if this computer has it."""
        return next((path for path, _ in self._saved_copies()), None)

    def known_profile(self) -> Profile | None:
        """The one in use, if this client supplied it or this computer has it."""
        profile, _ = self._named_profile()
        return profile

    def _named_profile(self) -> tuple[Profile | None, str]:
        if self.profile:
            return self.profile, self.profile_names.get(self.profile.model, "")
        copies = () if self._trial_method else self._saved_copies()
        return next(((profile, path.stem) for path, profile in copies), (None, ""))

    def _saved_copies(self) -> Iterator[tuple[Path, Profile]]:
        if not self.info.model_id:
            return
        for path in dict.fromkeys((self.profile_path(), *map(profile_store.path_of, profile_store.names()))):
            if (profile := usable_profile(path)) and messages.model_id(profile.model) == self.info.model_id:
                yield path, profile

    def _provenance(self, profile_name: str) -> dict[str, str]:
        camera = str(self.info.camera.get("name", ""))
        return {
            "profile": profile_name,
            "method": self.method,
            "camera": Path(camera).name if self.info.plays_file else camera,
            "firmware": self.info.firmware,
        }

    def _try(self, method: str, eyes: str, profile: Profile | None) -> None:
        try:
            self._ready_trial(method, eyes, profile)
        except DeviceLostError:  # the trial starts when the device is back
            self._trial_method, self._trial_eyes, self.profile = method, eyes, profile
            raise
        self._trial_eyes = eyes
        self._use(method, profile)

    def _ready_trial(self, method: str, eyes: str, profile: Profile | None) -> None:
        self.connection.request(messages.Trial({"method": method, "eyes": eyes}), Done, INSTALL_TIMEOUT_S)
        if profile:
            self.upload("trial", profile.model)

    def _use(self, trial_method: str, profile: Profile | None) -> None:
        self._trial_method, self.profile = trial_method, profile
        self._restart()
        self._recall_correction()

    def _resume(self) -> None:
        if self._trial_method:
            self._ready_trial(self._trial_method, self._trial_eyes, self.profile)
        super()._resume()
        self._recall_correction()

    def _correct(self, request: messages.Confirm | messages.SetCorrection) -> CorrectionReply:
        self.require_learning()
        reply = self.connection.request(request, CorrectionReply)
        if model := self._unstored_model():
            # A full disk must not stop anyone from recentering.
            with suppress(GazeletError) if isinstance(request, messages.Confirm) else nullcontext():
                correction_store.save(model, reply.correction)
        return reply

    def _unstored_model(self) -> bytes:
        """The one in use, if this computer must keep its correction. A file's gaze is of another day."""
        if not self.profile or self.info.plays_file:
            return b""
        model = self.profile.model
        return model if self.local or messages.model_id(model) != self.info.model_id else b""

    def _recall_correction(self) -> None:
        if self.learns and (model := self._unstored_model()) and (saved := correction_store.load(model)):
            with suppress(GazeletError):  # a damaged one is only a few looks lost
                self.connection.request(messages.SetCorrection(saved), CorrectionReply)

    def _mark_correction(self, report: messages.CorrectionReport) -> None:
        if self.screen and (self.info.live or self._feed.latest):
            self.mark(f"corrected {describe_correction(report.correction, self.screen)}")

    def _restart(self, extra_flags: int = 0) -> None:
        super()._restart(extra_flags | TRIAL * bool(self._trial_method))


def connect(
    source: Source = None,
    *,
    profile: str | Path | Profile | None = None,
    method: str | None = None,
    lockstep: bool = False,
    stills: bool = False,
    reconnect: bool = True,
) -> Client:
    """Open the plugged-in device, or a port, `webcam[:N]`, `sim[:SEED]`, a video, recording or folder.

    Without `profile`, a device uses the one it stores and any other source the current one.
    A `method` with no `profile` measures the eyes and gives no gaze.
    `lockstep` runs the simulator as fast as it is read. `stills` says that the pictures are unrelated.
    Without `reconnect`, a pulled cable ends the stream with DeviceLostError.
    """
    path = None
    if isinstance(profile, str | Path):
        profile = load_profile(path := profile_store.locate(profile))
    if profile:
        require_same_method(profile.method, method)
    client = Client(open_transport(source, lockstep=lockstep, stills=stills), reconnect=reconnect)
    try:
        if not profile and not method and client.local and client.profile_path().exists():
            profile = load_profile(path := client.profile_path())
        if profile:
            client.profile_names[profile.model] = path.stem if path else ""
            client.try_profile(profile)
        elif method:
            client.try_method(method)
    except BaseException:
        client.close()
        raise
    return client
