"""Each output by itself, fed by hand."""

import asyncio
import json
import socket
import time
from contextlib import ExitStack, closing, suppress
from datetime import datetime, timedelta

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gazelet.outputs.event_loop import MAX_UNSENT_BYTES, NetworkThread
from gazelet.outputs.opengaze.server import OpenGazeOutput
from gazelet.outputs.optikey import OptiKeyOutput
from gazelet.outputs.websocket import WebSocketOutput
from gazelet.records.events import marker_text
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from support.serving import PATIENCE_S, GazeClient, until

SCREEN = Screen(1000, 500)


def seen(x=250.0, y=375.0, sequence=0):
    return Sample(time.perf_counter(), sequence, "tracking", 1.0, False, x, y, x, y)


@pytest.fixture
def network():
    with closing(NetworkThread()) as thread:
        yield thread


@pytest.fixture
def marks():
    return []


@pytest.fixture
def opengaze(network, marks):
    with closing(OpenGazeOutput(network, ("127.0.0.1", 0), SCREEN, marks.append)) as output:
        yield output


@pytest.fixture
def web(network, marks):
    def mark(text):
        marks.append(marker_text(text))

    with closing(WebSocketOutput(network, ("127.0.0.1", 0), SCREEN, mark, ["http://Lab.example/"])) as output:
        yield output


def join(web, **options):
    return connect(f"ws://127.0.0.1:{web.port}", proxy=None, **options)


def test_a_stalled_open_gaze_client_costs_others_nothing_and_memory_little(opengaze, network):
    with GazeClient(opengaze.port) as stalled, GazeClient(opengaze.port) as reading:
        stalled.enable("POG_FIX", "POG_BEST", "POG_LEFT", "POG_RIGHT", "EYE_LEFT", "EYE_RIGHT")
        reading.enable("COUNTER")
        for count in range(1, 4001):
            opengaze.send(seen())
            assert reading.expect("REC")["CNT"] == str(count)
        unsent = [writer.transport.get_write_buffer_size() for writer in opengaze._sessions]
        assert MAX_UNSENT_BYTES <= max(unsent) < 2 * MAX_UNSENT_BYTES
        assert stalled.get("API_ID")["VALUE"] == "2.0"


@pytest.mark.parametrize(
    "start", [b"x" * 20000 + b"\r\n", b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"], ids=len
)
def test_an_endless_line_or_a_browsers_post_ends_only_that_connection(opengaze, marks, start):
    with GazeClient(opengaze.port) as good, GazeClient(opengaze.port) as bad:
        with suppress(ConnectionError):
            bad.socket.sendall(start + b'<SET ID="USER_DATA" VALUE="bad" />\r\n')
            assert bad.socket.recv(99) == b""
        good.socket.sendall(b"\xff\xfe junk\r\n")
        good.set("USER_DATA", VALUE="good")
    assert marks == ["good"]


def test_a_websocket_gets_json_and_sends_markers(web, marks):
    with join(web) as client:
        assert json.loads(client.recv())["width_px"] == 1000
        for message in ('{"marker": "go"}', '{"marker": 5}', '{"marker": ""}', "[", "[]"):
            client.send(message)
        assert [json.loads(client.recv())["type"] for _ in range(4)] == ["error"] * 4
        web.send(Sample(1.5, 7, "blink"))
        assert json.loads(client.recv()).items() >= {"type": "sample", "state": "blink", "x": None}.items()
    assert marks == ["go"]


def test_a_websocket_confirms_looks_only_on_a_server_that_learns(network, web):
    looks, look = [], '{"confirm": {"x": 10, "y": 20.5, "time_s": 3}}'
    learning = WebSocketOutput(network, ("127.0.0.1", 0), SCREEN, print, (), lambda *each: looks.append(each))
    with closing(learning), join(learning) as client:
        for message in (look, '{"confirm": {"x": "left", "y": 1}}', '{"confirm": 5}'):
            client.send(message)
        assert [json.loads(client.recv())["type"] for _ in range(3)] == ["hello", "error", "error"]
    assert looks == [(10, 20.5, 3)]
    with join(web) as client:
        client.send(look)
        assert "--learn" in client.recv() + client.recv()


def test_only_its_own_page_and_listed_sites_are_let_in(web):
    for origin in (web.page_url, f"http://localhost:{web.port}", "http://lab.example"):
        with join(web, origin=origin) as client:
            assert "hello" in client.recv()
    for origin in ("http://other.example", f"http://other.example:{web.port}", "http://localhost:1", "null"):
        with pytest.raises(InvalidStatus, match="403"), join(web, origin=origin):
            pass


def test_a_stalled_websocket_costs_others_nothing_and_memory_little(web, network):
    with ExitStack() as stack:
        stalled, reading = (stack.enter_context(join(web, max_queue=1, close_timeout=0.1)) for _ in range(2))
        assert stalled.recv() == reading.recv()
        network.run(asyncio.sleep(0))
        for sequence in range(4000):
            web.send(seen(sequence=sequence))
            assert json.loads(reading.recv(PATIENCE_S))["sequence"] == sequence
        unsent = [client.transport.get_write_buffer_size() for client in web._clients]
        assert MAX_UNSENT_BYTES <= max(unsent) < 2 * MAX_UNSENT_BYTES
        stalled.socket.shutdown(socket.SHUT_RDWR)
    until(lambda: not web._clients)


def test_optikey_gets_whole_pixels_on_the_screen_stamped_in_local_time():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as optikey:
        optikey.bind(("127.0.0.1", 0))
        optikey.settimeout(PATIENCE_S)
        before = datetime.now()
        with closing(OptiKeyOutput(SCREEN, optikey.getsockname()[1])) as output:
            for sample in (Sample(0, 0, "blink"), seen(500, 900), seen(-20, -5), seen(250.4, 374.6)):
                output.send(sample)
        corner, inside = (optikey.recv(99).decode().split(" ") for _ in range(2))
    assert (corner[2:], inside[0], inside[2:]) == (["1", "1"], "STREAM_DATA", ["250", "375"])
    stamp, slack = datetime(1, 1, 1) + timedelta(milliseconds=int(inside[1])), timedelta(seconds=1)
    assert before - slack < stamp < datetime.now() + slack


def test_optikey_gets_drifted_gaze_only_after_the_eyes_were_shut_for_three_seconds():
    script = "fits drifted blink drifted shut shut shut drifted fits drifted fits"
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as optikey:
        optikey.bind(("127.0.0.1", 0))
        optikey.settimeout(PATIENCE_S)
        with closing(OptiKeyOutput(SCREEN, optikey.getsockname()[1])) as output:
            for second, word in enumerate(script.split(), 1):
                state = "blink" if word in ("blink", "shut") else "tracking"
                output.send(Sample(second, second, state, 1.0, word != "fits", second, 9))
        assert [int(optikey.recv(99).split()[2]) for _ in range(4)] == [1, 8, 9, 11]
