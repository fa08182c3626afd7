"""Samples as the fields of a REC element."""

from gazelet.outputs.opengaze.wire import Fields
from gazelet.records.events import Event
from gazelet.records.sample import Sample
from gazelet.screen import Screen

TICKS_PER_S = 1_000_000_000


class Records:
    """Both eyes get the one gaze point. What gazelet does not measure, such as pupil size, is invalid."""

    def __init__(self, start_s: float) -> None:
        self._start_s = start_s
        self._count = 0
        self._fixation: Event | None = None
        self._fixation_count = 0
        self._fixating = False

    def note(self, event: Event) -> None:
        if event.finished:
            return
        # The clock offset may move a fixation's start a little between its reports.
        if not self._fixation or event.start_s >= self._fixation.end_s:
            self._fixation_count += 1
        self._fixation, self._fixating = event, True

    def groups(self, sample: Sample, screen: Screen) -> dict[str, Fields]:
        """By the name that follows ENABLE_SEND_."""
        self._count += 1
        fixation, fixating, self._fixating = self._fixation, self._fixating, False
        x, y = sample.x_px / screen.width_px, sample.y_px / screen.height_px
        # PsychoPy takes FPOG as the gaze position whatever FPOGV says, so it never falls back to 0,0.
        fixation_x = fixation.x_px / screen.width_px if fixation else x
        fixation_y = fixation.y_px / screen.height_px if fixation else y
        valid = sample.valid and not sample.drifted  # the only flag that clients know
        drift = {"DRIFTED": 1} if sample.drifted else {}
        return {
            "COUNTER": {"CNT": self._count},
            "TIME": {"TIME": sample.time_s - self._start_s},
            "TIME_TICK": {"TIME_TICK": round(sample.time_s * TICKS_PER_S)},
            "POG_FIX": {
                "FPOGX": x if sample.valid and not fixating else fixation_x,
                "FPOGY": y if sample.valid and not fixating else fixation_y,
                "FPOGS": fixation.start_s - self._start_s if fixation else 0.0,
                "FPOGD": fixation.duration_s if fixation else 0.0,
                "FPOGID": self._fixation_count,
                "FPOGV": fixating and not sample.drifted,
            },
            "POG_LEFT": {"LPOGX": x, "LPOGY": y, "LPOGV": valid},
            "POG_RIGHT": {"RPOGX": x, "RPOGY": y, "RPOGV": valid},
            "POG_BEST": {"BPOGX": x, "BPOGY": y, "BPOGV": valid, **drift},
            **UNMEASURED,
        }


UNMEASURED: dict[str, Fields] = {
    "PUPIL_LEFT": dict.fromkeys(("LPCX", "LPCY", "LPD", "LPS", "LPV"), 0),
    "PUPIL_RIGHT": dict.fromkeys(("RPCX", "RPCY", "RPD", "RPS", "RPV"), 0),
    "EYE_LEFT": dict.fromkeys(("LEYEX", "LEYEY", "LEYEZ", "LPUPILD", "LPUPILV"), 0),
    "EYE_RIGHT": dict.fromkeys(("REYEX", "REYEY", "REYEZ", "RPUPILD", "RPUPILV"), 0),
    "CURSOR": dict.fromkeys(("CX", "CY", "CS"), 0),
}
