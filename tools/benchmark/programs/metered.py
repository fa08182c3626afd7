"""Runs a command, and then prints its seconds, CPU seconds and peak megabytes.

A process inherits its parent's peak memory, so the parent has to be as small as this one.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    start_s = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    seconds = time.perf_counter() - start_s
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(json.dumps([seconds, usage.ru_utime + usage.ru_stime, peak_mb]))
    sys.exit(os.waitstatus_to_exitcode(status))
