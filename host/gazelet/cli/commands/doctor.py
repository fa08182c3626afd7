"""Find out why a device is not working, and what to do."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.options import JsonOption, SourceOption, positive
from gazelet.client.client import Client, connect
from gazelet.peripheral import checks
from gazelet.peripheral.inspection import read_log, run_benchmark

BENCHMARK_FRAMES = 200


def command(
    source: SourceOption = None,
    seconds: Annotated[float, typer.Option(callback=positive, help="How long to watch the camera.")] = 3.0,
    benchmark: Annotated[
        bool, typer.Option("--benchmark", help="Also time the tracker on the device.")
    ] = False,
    log: Annotated[bool, typer.Option("--log", help="Only print the device's log.")] = False,
    udev_rule: Annotated[bool, typer.Option("--udev-rule", help="Only print a udev rule for Linux.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the port, versions, board, camera, light, strip and frame rate. Sit as you usually do.

    The exit status is 1 if anything needs doing.
    """
    if udev_rule:
        print(Path(checks.__file__).with_name("70-gazelet.rules").read_text(), end="")
        return
    if log:
        with connect(source) as device:
            print(read_log(device), end="")
        return
    found = []
    for check in _examine(source, seconds, benchmark):
        found.append(check)
        if not as_json:
            _show(check)
    healthy = not any(check.advice for check in found)
    if as_json:
        listed = [asdict(check) | {"ok": not check.advice} for check in found]
        print(json.dumps({"ok": healthy, "checks": listed}, indent=2))
    raise typer.Exit(not healthy)


def _examine(source: str | None, seconds: float, benchmark: bool) -> Iterator[checks.Check]:
    client, port = checks.open_port(source)
    yield port
    if client:
        with client:
            yield from checks.examine(client, seconds)
            if benchmark:
                yield _time_tracker(client)


def _show(check: checks.Check) -> None:
    print(f"{'FIX' if check.advice else 'ok':4}{check.topic}: {check.finding}", flush=True)
    if check.advice:
        print(f"    {check.advice}")


def _time_tracker(client: Client) -> checks.Check:
    facts = run_benchmark(client, BENCHMARK_FRAMES)
    tracked, cold = facts["tracked_ms"], facts["cold_ms"]
    return checks.Check(
        "Benchmark",
        f"{tracked['median']:.2f} ms a frame (worst {tracked['worst']:.2f}), {cold['median']:.2f} ms from "
        f"cold (worst {cold['worst']:.2f}). A head was in {facts['found_count']} of {BENCHMARK_FRAMES}",
    )
