"""Receives a file in chunks, and hands it on only when it is whole and verified."""

from hashlib import sha256

from ..protocol.messages import Done, UploadBegin, UploadChunk, UploadCommit
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .interfaces import Handlers


class Uploads(Service):
    def __init__(self) -> None:
        self._purposes: dict[str, tuple[int, Callable[[bytes], None]]] = {}
        self._begun: UploadBegin | None = None
        self._content = bytearray()
        self._outcome: Exception | Done | None = None

    def accept(self, purpose: str, max_bytes: int, install: "Callable[[bytes], None]") -> None:
        """`install` raises ValueError to refuse."""
        self._purposes[purpose] = (max_bytes, install)

    def handlers(self) -> "Handlers":
        return {UploadBegin: self._begin, UploadChunk: self._append, UploadCommit: self._commit}

    def _begin(self, begin: UploadBegin) -> Done:
        self._begun = self._outcome = None
        self._content = bytearray()
        if begin.purpose not in self._purposes:
            raise ValueError(f"This device takes no upload for the purpose '{begin.purpose}'.")
        max_bytes, _ = self._purposes[begin.purpose]
        if begin.size > max_bytes:
            raise ValueError(f"The {begin.purpose} has {begin.size} bytes, and the device takes {max_bytes}.")
        self._begun = begin
        return Done()

    def _append(self, chunk: UploadChunk) -> Done:
        received = len(self._content)
        if chunk.offset > received or chunk.offset + len(chunk.content) > self._under_way().size:
            raise ValueError(f"A chunk at byte {chunk.offset} does not follow byte {received}. Upload again.")
        self._content.extend(chunk.content[received - chunk.offset :])
        return Done()

    def _commit(self, _: UploadCommit) -> Done:
        """A repeated commit gets the first one's answer."""
        if self._outcome is None:
            try:
                self._install(self._under_way())
                self._outcome = Done()
            except Exception as error:
                self._outcome = error
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _install(self, begun: UploadBegin) -> None:
        content = bytes(self._content)
        self._begun = None
        self._content = bytearray()
        if len(content) != begun.size:
            raise ValueError(f"Only {len(content)} of {begun.size} bytes arrived. Upload again.")
        if sha256(content).digest() != begun.digest:
            raise ValueError("The upload was damaged on its way. Upload again.")
        _, install = self._purposes[begun.purpose]
        install(content)

    def _under_way(self) -> UploadBegin:
        if self._begun is None:
            raise ValueError("No upload is under way: the device may have restarted. Upload again.")
        return self._begun
