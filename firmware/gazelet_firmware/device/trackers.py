"""The stored model's tracker, and the one that a host is trying out.

A trial lasts only while the host keeps the TRIAL flag set, so a calibration that is cancelled or crashes
leaves the device as it was.
"""

from ..formats.method_table import METHODS
from ..formats.model import MAX_MODEL_BYTES, Model
from ..protocol.messages import TRIAL, Configure, Done, ForgetModel, Trial, model_id
from .host_link import explain
from .interfaces import Service
from .settings import Settings, check

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..tracking.tracker import Tracker
    from .host_link import HostLink
    from .interfaces import Handlers, Store
    from .uploads import Uploads

MAX_SETTINGS_BYTES = 4096


def build_tracker(method: str, blob: bytes = b"") -> "Tracker":
    """If there is a model, its method overrides `method`."""
    # Imported late: on CPython the tracker loads numba, which takes a second.
    from ..tracking.tracker import Tracker

    try:
        model = Model.from_bytes(blob) if blob else None
        return Tracker(model.method if model else method, model)
    except ValueError as error:
        raise ValueError(f"The tracker cannot start: {error}. Calibrate again, or update gazelet.")


class Trackers(Service):
    capabilities = ("model", "trial")

    def __init__(self, store: "Store", settings: Settings, host: "HostLink", uploads: "Uploads") -> None:
        self.trial: Tracker | None = None
        self.before_build: Callable[[], None] = lambda: None  # for a watchdog: a build can take minutes
        self._store, self._settings, self._host = store, settings, host
        self._last: Tracker | None = None
        self._model_problem = ""
        blob = store.load("model")
        settings.adopt(model_id(blob))
        try:
            self._adopt(build_tracker(METHODS[0], blob), blob)
        except Exception as error:
            self._adopt(build_tracker(METHODS[0]), b"")
            self._model_problem = explain(error)
        uploads.accept("profile", MAX_SETTINGS_BYTES + MAX_MODEL_BYTES, self._install)
        uploads.accept("trial", MAX_MODEL_BYTES, self._try_model)

    def current(self) -> "Tracker":
        if self.trial and self._host.subscribed(TRIAL):
            tracker = self.trial
        else:
            tracker = self.stored
            if tracker.eyes != self._settings["eyes"]:
                tracker.eyes = self._settings["eyes"]
        if tracker is not self._last:
            tracker.reset()
            self._last = tracker
        return tracker

    def describe(self) -> "dict[str, Any]":
        model = self.stored.model
        return {
            "method": self.stored.method,
            "model_id": self.model_id,
            "model_problem": self._model_problem,
            "screen_px": [model.screen_width_px, model.screen_height_px] if model else None,
        }

    def handlers(self) -> "Handlers":
        return {Trial: self._try_method, ForgetModel: self._forget}

    def _build(self, method: str, blob: bytes = b"") -> "Tracker":
        self.before_build()
        return build_tracker(method, blob)

    def _adopt(self, tracker: "Tracker", blob: bytes) -> None:
        self.stored = tracker
        self.model_id = model_id(blob) if blob else ""
        self._model_problem = ""

    def _install(self, profile: bytes) -> None:
        line, _, blob = profile.partition(b"\n")
        if not blob:
            raise ValueError("The model is empty. Calibrate again.")
        self._replace(blob, Configure.unpack(line).changes)

    def _forget(self, _: ForgetModel) -> Done:
        self._replace(b"", {})
        self._store.save("model", b"")  # again, so that the store's spare copy goes too
        self._store.save("correction", b"")
        return Done()

    def _replace(self, blob: bytes, changes: "dict[str, Any]") -> None:
        tracker = self._build(self.stored.method, blob)
        self._settings.prepare(model_id(blob), changes)
        self._store.save("model", blob)
        self._settings.adopt(model_id(blob))
        self._adopt(tracker, blob)

    def _try_method(self, trial: Trial) -> Done:
        method, eyes = trial.choices.get("method", ""), trial.choices.get("eyes", "auto")
        if method not in METHODS:
            raise ValueError(f"There is no method {method}. Choose from {', '.join(METHODS)}.")
        check({"eyes": eyes})
        self.trial = self._build(method)
        self.trial.eyes = eyes
        return Done()

    def _try_model(self, blob: bytes) -> None:
        tracker = self._build(self.stored.method, blob)
        if self.trial:
            tracker.eyes = self.trial.eyes
        if model_id(blob) == self.model_id:
            tracker.correction = self.stored.correction
        self.trial = tracker
