"""Lines of standard input, with the time at which each arrived."""

import sys
import threading
import time
from collections import deque
from functools import cache

StampedLines = deque[tuple[float, bytes]]


@cache
def stamped_input() -> StampedLines:
    """The first call starts the reading."""
    lines: StampedLines = deque()
    threading.Thread(target=_read, args=(lines,), name="gazelet markers", daemon=True).start()
    return lines


def _read(lines: StampedLines) -> None:
    # A reader of its own, since Python cannot exit while a thread waits inside sys.stdin.
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        for line in filter(bytes.strip, stream):
            lines.append((time.perf_counter(), line))
