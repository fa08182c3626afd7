"""A bounded send queue, for a host that may not be reading."""

from .interfaces import Link

MAX_WAITING = 64


class Outbox:
    def __init__(self, link: Link) -> None:
        self.unsent_count = 0
        self._link = link
        self._begun = memoryview(b"")
        self._waiting: list[tuple[bytes, int | None]] = []  # content, and when it expires
        self._blocked_since_ns: int | None = None

    def busy(self) -> bool:
        return bool(self._waiting) or len(self._begun) > 0

    def blocked_ns(self, now_ns: int) -> int:
        """For how long the link has taken nothing."""
        return 0 if self._blocked_since_ns is None else now_ns - self._blocked_since_ns

    def put(self, content: bytes, expires_ns: "int | None") -> None:
        if len(self._waiting) == MAX_WAITING:
            self._waiting.pop(0)
            self.unsent_count += 1
        self._waiting.append((content, expires_ns))

    def flush(self, now_ns: int) -> None:
        """Write what the link will take, and drop what has waited too long."""
        if self._blocked_since_ns is not None:
            fresh = [(each, end_ns) for each, end_ns in self._waiting if end_ns is None or end_ns > now_ns]
            self.unsent_count += len(self._waiting) - len(fresh)
            self._waiting = fresh
        while self.busy():
            if len(self._begun) == 0:
                content, _ = self._waiting.pop(0)
                self._begun = memoryview(content)
            try:
                written = self._link.write(self._begun)
            except OSError:
                self.clear()
                return
            if not written:
                if self._blocked_since_ns is None:
                    self._blocked_since_ns = now_ns
                return
            self._blocked_since_ns = None
            self._begun = self._begun[written:]

    def clear(self) -> None:
        self.unsent_count += len(self._waiting) + (len(self._begun) > 0)
        self._begun = memoryview(b"")
        self._waiting = []
        self._blocked_since_ns = None
