"""Find out why a device is not working, and what to do."""

from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.options import SourceOption, positive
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
    client, port = checks.open_port(source)
    faults = _show(port)
    if client:
        with client:
            faults += sum(_show(check) for check in checks.examine(client, seconds))
            if benchmark:
                _show(_time_tracker(client))
    raise typer.Exit(bool(faults))


def _show(check: checks.Check) -> int:
    print(f"{'FIX' if check.advice else 'ok':4}{check.topic}: {check.finding}", flush=True)
    if check.advice:
        print(f"    {check.advice}")
    return bool(check.advice)


def _time_tracker(client: Client) -> checks.Check:
    facts = run_benchmark(client, BENCHMARK_FRAMES)
    tracked, cold = facts["tracked_ms"], facts["cold_ms"]
    return checks.Check(
        "Benchmark",
        f"{tracked['median']:.2f} ms a frame (worst {tracked['worst']:.2f}), {cold['median']:.2f} ms from "
        f"cold (worst {cold['worst']:.2f}). A head was in {facts['found_count']} of {BENCHMARK_FRAMES}",
    )
