"""Answers `gazelet doctor`: the board's facts, its log, and how long its tracker takes."""

from ..protocol.messages import Benchmark, BoardInfo, Inspect, LogText, ReadLog
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..formats.reading import Reading
    from ..imaging.frame import Frame
    from ..tracking.tracker import Tracker
    from .interfaces import Handlers
    from .state import DeviceState

MAX_BENCHMARK_FRAMES = 1000
MEMORY_LOG_LINES = 50


class Log:
    """Kept in memory. A board with a file system overrides both methods."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def write(self, line: str) -> None:
        self._lines = self._lines[1 - MEMORY_LOG_LINES :] + [line + "\n"]

    def read(self) -> str:
        return "".join(self._lines)


class Diagnostics(Service):
    capabilities = ("inspect", "log", "benchmark")

    def __init__(self, device: "DeviceState", log: Log, board_facts: "Callable[[], dict[str, Any]]") -> None:
        self._device = device
        self._log = log
        self._board_facts = board_facts
        self._number: int | None = None
        self._frames_left = self._found_count = 0
        self._timed: list[Tracker] = []  # one that tracks, and one that is reset before each frame
        self._durations_ns: dict[str, list[int]] = {}

    def handlers(self) -> "Handlers":
        return {
            Inspect: lambda _: BoardInfo(self._board_facts()),
            ReadLog: lambda _: LogText(self._log.read()),
            Benchmark: self._benchmark,
        }

    def on_problem(self, problem: str) -> None:
        self._log.write(problem)

    def on_reading(self, reading: "Reading", frame: "Frame | None") -> None:
        if not frame or not self._frames_left:
            return
        self._frames_left -= 1
        self._found_count += bool(reading.outline)
        _, cold = self._timed
        cold.reset()
        for name, tracker in zip(("tracked_ms", "cold_ms"), self._timed):
            began_ns = self._device.clock.now_ns()
            tracker.process(frame)
            self._durations_ns[name].append(self._device.clock.now_ns() - began_ns)
        if not self._frames_left:
            self._timed = []

    def _benchmark(self, benchmark: Benchmark) -> BoardInfo:
        if not 1 <= benchmark.frame_count <= MAX_BENCHMARK_FRAMES:
            raise ValueError(f"A benchmark takes 1 to {MAX_BENCHMARK_FRAMES} frames.")
        if benchmark.number != self._number:
            # Separate trackers, so that timing does not disturb the user's pointer.
            current = self._device.trackers.current()
            self._timed = [type(current)(current.method, current.model) for _ in range(2)]
            self._number, self._frames_left, self._found_count = benchmark.number, benchmark.frame_count, 0
            self._durations_ns = {"tracked_ms": [], "cold_ms": []}
        facts: dict[str, Any] = {"frames_left": self._frames_left, "found_count": self._found_count}
        for name, durations_ns in self._durations_ns.items():
            if durations_ns:
                ordered = sorted(durations_ns)
                facts[name] = {"median": ordered[len(ordered) // 2] / 1e6, "worst": ordered[-1] / 1e6}
        return BoardInfo(facts)
