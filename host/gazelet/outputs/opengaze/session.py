"""What one client has asked for, and the answer to each of its commands. No I/O."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, count

from gazelet.calibration.plans import Place
from gazelet.errors import GazeletError
from gazelet.outputs.opengaze.records import TICKS_PER_S
from gazelet.outputs.opengaze.wire import Fields, element, parse
from gazelet.records.events import marker_text
from gazelet.screen import Screen

USUAL_POINTS = (
    (0.5, 0.5),
    *((x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9) if (x, y) != (0.5, 0.5)),
)
MAX_POINTS = 100
MAX_POINT_S = 60.0
MAX_WAITING_MARKERS = 256
MAX_SWITCHES = 64
NO_MARKER = "0"
FACTS: dict[str, Fields] = {
    "TIME_TICK_FREQUENCY": {"FREQ": TICKS_PER_S},
    "PRODUCT_ID": {"VALUE": "gazelet"},
    "COMPANY_ID": {"VALUE": "gazelet"},
    "SERIAL_ID": {"VALUE": 0},
    "API_ID": {"VALUE": "2.0"},
    "CAMERA_SIZE": {"WIDTH": 0, "HEIGHT": 0},
}


@dataclass
class Request:
    """For one calibration. Whoever runs it fills in the result, and sets `over`."""

    points: tuple[Place, ...] | None  # None: the default points
    delay_s: float  # for a target to travel to its place
    duration_s: float
    shown: bool  # False: the client draws the targets
    tell: Callable[[Fields], None]  # sends a CAL element, from any thread
    made_s: float = field(default_factory=time.perf_counter)
    cancelled: bool = False
    over: bool = False
    summary: dict[str, float] = field(default_factory=lambda: {"AVE_ERROR": 0.0, "VALID_POINTS": 0})


class Session:
    def __init__(
        self,
        screen: Screen,
        mark: Callable[[str], object],
        calibrate: Callable[[Request], None],
        tell: Callable[[Fields], None],
    ) -> None:
        self._screen, self._mark, self._calibrate, self._tell = screen, mark, calibrate, tell
        self._switches: dict[str, bool] = {}
        self._markers: deque[str] = deque(maxlen=MAX_WAITING_MARKERS)
        self._user_data = NO_MARKER
        self._points: tuple[Place, ...] | None = None
        self._times_s = {"CALIBRATE_DELAY": 0.5, "CALIBRATE_TIMEOUT": 1.25}
        self._request = Request(None, 0, 0, False, tell, over=True)

    @property
    def streaming(self) -> bool:
        return self._switches.get("ENABLE_SEND_DATA", False)

    def answer(self, line: bytes) -> bytes:
        if not line.strip():
            return b""
        if not (command := parse(line)):
            return element("NACK", {"ID": "MALFORMED"})
        verb, name, values = command
        try:
            if verb == "SET":
                self._set(name, values)
            return element("ACK", {"ID": name, **self._get(name)})
        except (KeyError, ValueError, GazeletError):
            return element("NACK", {"ID": name})

    def note_marker(self, text: str) -> None:
        """Each gets a record of its own, so that none is lost between two samples."""
        if self.streaming and self._switches.get("ENABLE_SEND_USER_DATA"):
            self._markers.append(text)

    def record(self, groups: dict[str, Fields]) -> bytes:
        user = {"USER": self._markers.popleft() if self._markers else self._user_data}
        fields: dict[str, str | int | float] = {}
        for name, group in (*groups.items(), ("USER_DATA", user)):
            if self._switches.get("ENABLE_SEND_" + name):
                fields.update(group)
        return element("REC", fields)

    def close(self) -> None:
        self._request.cancelled = True

    def _set(self, name: str, values: dict[str, str]) -> None:
        if _is_switch(name):
            if name not in self._switches and len(self._switches) >= MAX_SWITCHES:
                raise ValueError("too many switches")
            self._switches[name] = bool(_number(values["STATE"], 0, 1))
        elif name == "USER_DATA":
            text = marker_text(values["VALUE"].strip() or NO_MARKER)
            if text != NO_MARKER:
                self._mark(text)
            self._user_data = NO_MARKER if "DUR" in values else text
        elif name in self._times_s:
            self._times_s[name] = _number(values["VALUE"], 0.1 * (name == "CALIBRATE_TIMEOUT"), MAX_POINT_S)
        elif name in ("CALIBRATE_CLEAR", "CALIBRATE_RESET"):
            self._points = () if name == "CALIBRATE_CLEAR" else None
        elif name == "CALIBRATE_ADDPOINT":
            if len(self._listed_points()) >= MAX_POINTS:
                raise ValueError("too many points")
            self._points = (*self._listed_points(), (_number(values["X"], 0, 1), _number(values["Y"], 0, 1)))
        elif name == "CALIBRATE_START":
            self._start(bool(_number(values["STATE"], 0, 1)))

    def _get(self, name: str) -> Fields:
        if _is_switch(name):
            return {"STATE": self._switches.get(name, False)}
        if name == "USER_DATA":
            return {"VALUE": self._user_data}
        if name in self._times_s:
            return {"VALUE": self._times_s[name]}
        if name in ("CALIBRATE_CLEAR", "CALIBRATE_RESET"):
            return {"PTS": len(self._listed_points())}
        if name == "CALIBRATE_ADDPOINT":
            points = self._listed_points()
            names = (f"{axis}{number}" for number in count(1) for axis in "XY")
            return {"PTS": len(points), **dict(zip(names, chain(*points), strict=False))}
        if name == "CALIBRATE_START":
            return {"STATE": self._calibrating()}
        if name == "CALIBRATE_RESULT_SUMMARY":
            return self._request.summary
        if name == "SCREEN_SIZE":
            return {"X": 0, "Y": 0, "WIDTH": self._screen.width_px, "HEIGHT": self._screen.height_px}
        return FACTS[name]

    def _start(self, wanted: bool) -> None:
        if not wanted:
            self._request.cancelled = True
        elif not self._calibrating():  # PyGaze repeats a command whose answer it has missed
            delay_s, duration_s = self._times_s.values()
            shown = self._switches.get("CALIBRATE_SHOW", False)
            self._request = Request(self._points, delay_s, duration_s, shown, self._tell)
            self._calibrate(self._request)

    def _calibrating(self) -> bool:
        return not (self._request.over or self._request.cancelled)

    def _listed_points(self) -> tuple[Place, ...]:
        return USUAL_POINTS if self._points is None else self._points


def _is_switch(name: str) -> bool:
    """Clients also ask for sensors that gazelet lacks, and wait for the answer."""
    return name.startswith("ENABLE_SEND_") or name in ("CALIBRATE_SHOW", "TRACKER_DISPLAY")


def _number(text: str, least: float, most: float) -> float:
    if not least <= (number := float(text)) <= most:
        raise ValueError("out of range")
    return number
