"""Takes confirmed looks, and keeps the stored model's correction across restarts."""

from ..protocol.messages import (
    CORRECTIONS,
    Confirm,
    CorrectionReply,
    CorrectionReport,
    ReadCorrection,
    SetCorrection,
)
from ..tracking.correction import DOUBTED, USED
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..tracking.correction import Correction
    from .host_link import HostLink
    from .interfaces import Handlers, Store
    from .trackers import Trackers

SAVE_INTERVAL_NS = 10_000_000_000  # spares the card, and the frames that a write holds up


class Corrections(Service):
    """The store holds a model's id and then its correction, so no other model is ever given it."""

    capabilities = ("confirm",)

    def __init__(self, store: "Store", host: "HostLink", trackers: "Trackers") -> None:
        self._store, self._host, self._trackers = store, host, trackers
        self._kept: Correction | None = None
        self._saved_count = 0
        self._saved_ns: int | None = None
        self._last_look, self._last_outcome = b"", USED

    def handlers(self) -> "Handlers":
        return {
            Confirm: self._answer,
            ReadCorrection: lambda _: CorrectionReply(USED, self._current().to_bytes()),
            SetCorrection: self._set,
        }

    def confirm(self, x: float, y: float, time_ns: int, duration_ns: int, deliberate: bool) -> int:
        correction = self._current()
        outcome = correction.confirm(x, y, time_ns, duration_ns, deliberate)
        if outcome in (USED, DOUBTED):
            self._report(correction)
        return outcome

    def on_step(self, now_ns: int) -> None:
        self._restore()
        if self._saved_ns is None or now_ns - self._saved_ns >= SAVE_INTERVAL_NS:
            self._saved_ns = now_ns if self._save() else None

    def _restore(self) -> None:
        """Gives a newly stored model its correction, if the store has one."""
        correction = self._trackers.stored.correction
        if correction is self._kept:
            return
        self._kept = correction
        if correction:
            model_id, _, packed = self._store.load("correction").partition(b"\n")
            try:
                correction.load(packed if model_id == self._trackers.model_id.encode() else b"")
            except ValueError:
                pass  # from a later firmware: a look or two will teach it again
            self._saved_count = correction.change_count

    def _save(self) -> bool:
        correction = self._kept
        if not correction or correction.change_count == self._saved_count:
            return False
        self._saved_count = correction.change_count
        self._store.save("correction", self._trackers.model_id.encode() + b"\n" + correction.to_bytes())
        return True

    def _current(self) -> "Correction":
        self._restore()
        correction = self._trackers.current().correction
        if not correction:
            raise ValueError("There is no calibration to correct. Run `gazelet calibrate`.")
        return correction

    def _answer(self, look: Confirm) -> CorrectionReply:
        if look.pack() != self._last_look:  # a repeated request must not count twice
            duration_ns, deliberate = look.duration_ms * 1_000_000, bool(look.deliberate)
            self._last_outcome = self.confirm(look.x, look.y, look.time_ns, duration_ns, deliberate)
            self._last_look = look.pack()
        return CorrectionReply(self._last_outcome, self._current().to_bytes())

    def _set(self, request: SetCorrection) -> CorrectionReply:
        correction = self._current()
        correction.load(request.correction)
        self._last_look = b""
        self._save()
        self._report(correction)
        return CorrectionReply(USED, correction.to_bytes())

    def _report(self, correction: "Correction") -> None:
        if self._host.subscribed(CORRECTIONS):
            self._host.stream(CorrectionReport(correction.to_bytes()))
