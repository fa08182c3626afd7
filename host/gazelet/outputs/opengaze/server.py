"""The TCP side: one session a client."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from gazelet.link.feed import Item
from gazelet.outputs.event_loop import MAX_CLIENTS, PAUSE_S, NetworkThread, keeps_up, listen, send_at_once
from gazelet.outputs.opengaze.records import Records
from gazelet.outputs.opengaze.session import Request, Session
from gazelet.outputs.opengaze.wire import MAX_LINE_BYTES, Fields, element
from gazelet.records.events import Event, Marker
from gazelet.screen import Screen

# A web page can make a browser post commands to this port.
FROM_A_BROWSER = re.compile(rb"[A-Z]+ \S+ HTTP/")


class OpenGazeOutput:
    """Calibrations wait in `requests` for the thread that may open a window."""

    def __init__(
        self, network: NetworkThread, address: tuple[str, int], screen: Screen, mark: Callable[[str], object]
    ) -> None:
        self.requests: deque[Request] = deque(maxlen=MAX_CLIENTS)
        self._network, self._screen, self._mark = network, screen, mark
        self._records = Records(time.perf_counter())
        self._sessions: dict[asyncio.StreamWriter, Session] = {}
        listener = listen(*address)
        self.port: int = listener.getsockname()[1]
        self._server = network.run(asyncio.start_server(self._converse, sock=listener, limit=MAX_LINE_BYTES))

    def send(self, item: Item) -> None:
        if self._sessions:
            self._network.loop.call_soon_threadsafe(self._publish, item)

    def close(self) -> None:
        self._network.run(self._stop())

    async def _stop(self) -> None:
        self._server.close()
        while self._sessions:
            for writer in self._sessions:
                writer.transport.abort()
            await asyncio.sleep(PAUSE_S)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._sessions) >= MAX_CLIENTS:
            writer.close()
            return

        def tell(fields: Fields) -> None:
            self._network.loop.call_soon_threadsafe(_write, writer, element("CAL", fields))

        session = self._sessions[writer] = Session(self._screen, self._mark, self.requests.append, tell)
        try:
            with suppress(OSError, ValueError):  # ValueError: the line is too long
                send_at_once(writer.transport)
                while (line := await reader.readline()) and not FROM_A_BROWSER.match(line):
                    _write(writer, session.answer(line))
                    if not keeps_up(writer.transport):
                        await writer.drain()
                    await asyncio.sleep(PAUSE_S)
        finally:
            session.close()
            del self._sessions[writer]
            writer.transport.abort()

    def _publish(self, item: Item) -> None:
        if isinstance(item, Event):
            self._records.note(item)
        elif isinstance(item, Marker):
            for session in self._sessions.values():
                session.note_marker(item.text)
        else:
            groups = self._records.groups(item, self._screen)
            for writer, session in self._sessions.items():
                if session.streaming and keeps_up(writer.transport):
                    writer.write(session.record(groups))


def _write(writer: asyncio.StreamWriter, content: bytes) -> None:
    if not writer.is_closing():
        writer.write(content)
