"""From a sample's arrival in the host to a client's having it, for each output.

The client is a thread of this process, so its own parsing is counted too. LSL announces itself to the
network, so it is timed only where there is nothing but loopback.
"""

import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from websockets.sync.client import connect

from gazelet.link.feed import Listener
from gazelet.outputs.event_loop import NetworkThread
from gazelet.outputs.lsl import LslOutput
from gazelet.outputs.opengaze.server import OpenGazeOutput
from gazelet.outputs.optikey import OptiKeyOutput
from gazelet.outputs.websocket import WebSocketOutput
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.storage.log_writer import LogWriter
from tools.benchmark.job import Job
from tools.benchmark.tables import median_and_tail_ms, print_table

SCREEN = Screen(1920, 1080)
ANY_PORT = ("127.0.0.1", 0)
COUNT, RATE_HZ = 300, 120
GROUPS = ("COUNTER", "TIME", "TIME_TICK", "POG_FIX", "POG_LEFT", "POG_RIGHT", "POG_BEST", "USER_DATA", "DATA")


def row_of(name: str, send: Listener, receive: Callable[[], object]) -> list[str]:
    delays_s = []
    for count in range(COUNT):
        time.sleep(1 / RATE_HZ)
        start_s = time.perf_counter()
        send(Sample(start_s, count, "tracking", 0.9, False, *[500.123] * 12))
        receive()
        delays_s.append(time.perf_counter() - start_s)
    return [name, *median_and_tail_ms(delays_s)]


@contextmanager
def opengaze_client(port: int) -> Iterator[Callable[[], bytes]]:
    with socket.create_connection(("127.0.0.1", port)) as client, client.makefile("rb") as lines:
        for group in GROUPS:
            client.sendall(f'<SET ID="ENABLE_SEND_{group}" STATE="1" />\r\n'.encode())
            lines.readline()
        yield lines.readline


def flood(port: int) -> None:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as client:
        while True:
            client.sendall(b"not a command\r\n" * 1000)


def rows_of(stack: ExitStack, folder: Path) -> Iterator[list[str]]:
    network = stack.enter_context(closing(NetworkThread()))
    with (
        closing(OpenGazeOutput(network, ANY_PORT, SCREEN, print)) as opengaze,
        opengaze_client(opengaze.port) as read,
    ):
        yield row_of("Open Gaze", opengaze.send, read)
        threading.Thread(target=flood, args=(opengaze.port,), daemon=True).start()
        with opengaze_client(opengaze.port):
            yield row_of("Open Gaze, beside a stalled client and a flooding one", opengaze.send, read)
    web = stack.enter_context(closing(WebSocketOutput(network, ANY_PORT, SCREEN, print)))
    with connect(f"ws://127.0.0.1:{web.port}", proxy=None) as page:
        page.recv()
        yield row_of("WebSocket", web.send, page.recv)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
        udp.bind(ANY_PORT)
        optikey = stack.enter_context(closing(OptiKeyOutput(SCREEN, udp.getsockname()[1])))
        yield row_of("OptiKey", optikey.send, lambda: udp.recv(99))
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        import pylsl

        lsl = stack.enter_context(closing(LslOutput(SCREEN)))
        inlet = pylsl.StreamInlet(pylsl.resolve_byprop("type", "Gaze")[0])
        inlet.open_stream()
        yield row_of("LSL", lsl.send, inlet.pull_sample)
        inlet.close_stream()
    else:
        print("LSL is left out: this network has more than loopback.", file=sys.stderr)
    log = stack.enter_context(closing(LogWriter(folder / "gaze.csv", SCREEN, None, None, live=True)))
    yield row_of("Gaze log, until the tracker is free again", log.send, lambda: None)


def measure(job: Job) -> None:
    with ExitStack() as stack:
        print_table(
            "From the host to other programs, ms",
            ["Output", "Median", "99%"],
            rows_of(stack, job.studio.folder),
        )
