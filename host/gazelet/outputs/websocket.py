"""Gaze as JSON over a WebSocket, and an example page from the same port."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import asdict
from http import HTTPStatus
from importlib.resources import files

from websockets.asyncio.server import Server, ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from gazelet.errors import GazeletError
from gazelet.files.sample_writer import as_json, rounded
from gazelet.link.feed import Item
from gazelet.outputs.event_loop import MAX_CLIENTS, PAUSE_S, NetworkThread, keeps_up, listen, send_at_once
from gazelet.records.drift_checks import DriftCheck
from gazelet.screen import Screen

MAX_MESSAGE_BYTES = 16384
VERSION = 1
USAGE = (
    'Send a marker as {"marker": "text"}, a look as {"confirm": {"x": 960, "y": 540}}, '
    'or a drift check as {"drift_check": {"x": 960, "y": 540, "correct": false}}.'
)
LOGGER = logging.getLogger(__name__)
LOGGER.addHandler(logging.NullHandler())  # or each client that fails its handshake prints a traceback


class WebSocketOutput:
    """Any site that the user visits may try this port, so a browser is let in only from `origins`."""

    def __init__(
        self,
        network: NetworkThread,
        address: tuple[str, int],
        screen: Screen,
        mark: Callable[[str], object],
        origins: Iterable[str] = (),
        confirm: Callable[[float, float, float | None], bool] | None = None,
        check_drift: Callable[[float, float, float | None, bool], DriftCheck] | None = None,
    ) -> None:
        self._network, self._mark, self._confirm = network, mark, confirm
        self._check_drift = check_drift
        self._listener = listen(*address)
        self.port: int = self._listener.getsockname()[1]
        host = f"[{address[0]}]" if ":" in address[0] else address[0]
        self.page_url = f"http://{host}:{self.port}"
        self._origins = {self.page_url, f"http://127.0.0.1:{self.port}", f"http://localhost:{self.port}"}
        self._origins |= {origin.lower().rstrip("/") for origin in origins}
        self._hello = json.dumps(
            {"type": "hello", "version": VERSION, "width_px": screen.width_px, "height_px": screen.height_px}
        )
        self._clients: set[ServerConnection] = set()
        self._server = network.run(self._start())

    def send(self, item: Item) -> None:
        if self._clients:
            self._network.loop.call_soon_threadsafe(self._publish, item)

    def close(self) -> None:
        self._network.run(self._stop())

    async def _start(self) -> Server:
        return await serve(
            self._converse,
            sock=self._listener,
            process_request=self._admit,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            logger=LOGGER,
            open_timeout=2,
            close_timeout=0.5,
        )

    async def _stop(self) -> None:
        for client in self._clients:
            if not keeps_up(client.transport):
                client.transport.abort()
        self._server.close()
        await self._server.wait_closed()

    def _admit(self, client: ServerConnection, request: Request) -> Response | None:
        if "Upgrade" not in request.headers:
            page = client.respond(HTTPStatus.OK, (files(__package__) / "example.html").read_text("utf-8"))
            del page.headers["Content-Type"]
            page.headers["Content-Type"] = "text/html; charset=utf-8"
            page.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
            return page
        if not self._origins.issuperset(request.headers.get_all("Origin")):
            return client.respond(
                HTTPStatus.FORBIDDEN, "Let this page in with gazelet serve --allow-origin.\n"
            )
        if len(self._clients) >= MAX_CLIENTS:
            return client.respond(HTTPStatus.SERVICE_UNAVAILABLE, f"{MAX_CLIENTS} clients are connected.\n")
        return None

    async def _converse(self, client: ServerConnection) -> None:
        send_at_once(client.transport)
        try:
            await client.send(self._hello)
            self._clients.add(client)
            async for message in client:
                if reply := await self._take(message):
                    await client.send(json.dumps(reply))
                await asyncio.sleep(PAUSE_S)
        except ConnectionClosed:
            pass
        finally:
            self._clients.discard(client)

    async def _take(self, message: str | bytes) -> dict[str, object] | None:
        """Returns the reply, if there is one."""
        try:
            request = json.loads(message)
            if "drift_check" in request:
                return await self._take_check(**request["drift_check"])
            if "confirm" in request:
                await self._take_look(**request["confirm"])
            else:
                self._mark(request["marker"])
        except GazeletError as error:
            return {"type": "error", "text": str(error)}
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            return {"type": "error", "text": USAGE}
        return None

    async def _take_check(
        self, x: float, y: float, time_s: float | None = None, correct: bool = False
    ) -> dict[str, object]:
        if not self._check_drift or correct not in (True, False):
            raise GazeletError(USAGE)
        at_s = None if time_s is None else float(time_s)
        check = await asyncio.to_thread(self._check_drift, float(x), float(y), at_s, bool(correct))
        figures = asdict(check) | {"error_px": check.error_px}
        return {"type": "drift_check"} | {
            name.removesuffix("_px"): rounded(name, value) for name, value in figures.items()
        }

    async def _take_look(self, x: float, y: float, time_s: float | None = None) -> None:
        if not self._confirm:
            raise GazeletError("This server does not learn from looks. Start it with --learn.")
        # It waits for the device, and other clients must not.
        await asyncio.to_thread(self._confirm, float(x), float(y), None if time_s is None else float(time_s))

    def _publish(self, item: Item) -> None:
        broadcast([client for client in self._clients if keeps_up(client.transport)], as_json(item))
