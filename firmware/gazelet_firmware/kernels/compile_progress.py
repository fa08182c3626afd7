"""Tells a program when numba compiles a kernel, without loading numba. A cached kernel is not told of."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class CompileProgress:
    def __init__(self) -> None:
        self.started_count = 0
        self.busy_count = 0  # a kernel may wait for the compiling of one that it calls
        self.on_change: Callable[[], None] = lambda: None  # called in the thread that compiles

    def note(self, started: bool) -> None:
        self.started_count += started
        self.busy_count += 1 if started else -1
        self.on_change()


progress = CompileProgress()
