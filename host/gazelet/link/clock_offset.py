"""How far the device's clock is ahead of the host's."""

from collections import deque

EXCHANGES_KEPT = 20
JUMP_NS = 2_000_000


class ClockOffset:
    """The device read its clock between a request leaving and its reply arriving.

    A request may wait for a frame, but a reply leaves at once. The quickest reply therefore gives
    the best estimate, where the usual midpoint would be wrong by up to half a frame.
    """

    def __init__(self) -> None:
        self.offset_ns = 0
        self.uncertainty_ns = 0  # the true offset is larger by at most this
        self._bounds: deque[tuple[int, int]] = deque(maxlen=EXCHANGES_KEPT)

    def add(self, sent_ns: int, device_ns: int, received_ns: int) -> None:
        low, high = device_ns - received_ns, device_ns - sent_ns
        if high < self.offset_ns - JUMP_NS or low > self.offset_ns + self.uncertainty_ns + JUMP_NS:
            self._bounds.clear()  # the device restarted, or the host slept
        self._bounds.append((low, high))
        self.offset_ns = max(low for low, _ in self._bounds)
        self.uncertainty_ns = max(0, min(high for _, high in self._bounds) - self.offset_ns)
