"""Show or change a device's settings."""

import json
from typing import Annotated

import typer

from gazelet.cli.assignments import parse_assignments
from gazelet.cli.options import SourceOption
from gazelet.client.client import connect
from gazelet.errors import GazeletError
from gazelet_firmware.device.settings import DEFINITIONS
from gazelet_firmware.protocol.messages import Configuration, Configure


def command(
    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Such as dwell_s=0.8.")
    ] = None,
    source: SourceOption = None,
) -> None:
    """Show the device's settings, or change some. It stores them, and they take effect at once."""
    changes = parse_assignments(assignments or [])
    with connect(source) as client:
        if client.local:
            raise GazeletError(f"{source} stores no settings: only a device on a serial port does.")
        values = client.connection.request(Configure(changes), Configuration).values
    for name in changes or sorted(values):
        allowed = DEFINITIONS[name].describe() if name in DEFINITIONS else ""
        print(f"{name:16}{json.dumps(values[name]):12}{allowed}")
