"""The host's clock, for a device loop that runs here."""

import time

from gazelet_firmware.device.interfaces import Clock


class HostClock(Clock):
    def now_ns(self) -> int:
        return time.perf_counter_ns()
