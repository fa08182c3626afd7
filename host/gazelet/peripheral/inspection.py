"""Requests that only a real board supports."""

import os
import time
from typing import Any

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet_firmware.protocol.messages import Benchmark, BoardInfo, Inspect, LogText, ReadLog

POLL_S = 0.2
STALL_S = 10.0


def board_facts(client: Client) -> dict[str, Any]:
    """Empty for a source that is not a board."""
    if "inspect" not in client.info.capabilities:
        return {}
    return client.connection.request(Inspect(), BoardInfo).facts


def read_log(client: Client) -> str:
    _require(client, "log")
    return client.connection.request(ReadLog(), LogText).text


def run_benchmark(client: Client, frame_count: int) -> dict[str, Any]:
    _require(client, "benchmark")
    request = Benchmark(int.from_bytes(os.urandom(4)), frame_count)
    frames_left, advanced_s = frame_count, time.monotonic()
    while (facts := client.connection.request(request, BoardInfo).facts)["frames_left"]:
        if facts["frames_left"] != frames_left:
            frames_left, advanced_s = facts["frames_left"], time.monotonic()
        if time.monotonic() - advanced_s > STALL_S:
            raise GazeletError(f"The benchmark gets no frames. {client.problem}")
        time.sleep(POLL_S)
    return facts


def _require(client: Client, capability: str) -> None:
    if capability not in client.info.capabilities:
        raise GazeletError(f"{client.connection.transport.name} has no {capability}: only a board does.")
