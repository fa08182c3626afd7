"""Send this release's firmware to a device."""

from typing import Annotated

import typer

from gazelet.cli.options import SourceOption
from gazelet.cli.progress import progress
from gazelet.client.client import connect
from gazelet.peripheral.bundle import FIRMWARE, build_bundle
from gazelet.peripheral.firmware_update import await_outcome, require_slots, stable_source_name
from gazelet.peripheral.inspection import board_facts
from gazelet_firmware import __version__
from gazelet_firmware.boards.pi.slots import firmware_id


def command(
    source: SourceOption = None,
    force: Annotated[bool, typer.Option("--force", help="Send it even if the device has it.")] = False,
) -> None:
    """Send this release's firmware into the device's spare slot. If it fails, the old one comes back.

    The calibration and settings are kept. There is no pointer while the device compiles, which takes minutes.
    """
    with connect(source) as client:
        require_slots(client)
        if board_facts(client)["build"] == firmware_id(FIRMWARE.parent) and not force:
            print(f"The device already runs this firmware, {__version__}.")
            return
        name, bundle = stable_source_name(client), build_bundle()
        with progress("Sending", len(bundle)) as sent:
            client.upload("firmware", bundle, sent)
    print("The device is compiling its new firmware. Leave this running until it is back.", flush=True)
    with progress("Waiting"):
        facts = await_outcome(name)
    print(f"The device now runs {__version__} ({facts['build']}).")
