"""Prepare a Raspberry Pi's SD card."""

from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.assignments import parse_assignments
from gazelet.peripheral.sd_card import plan_card, plan_undo


def command(
    boot: Annotated[Path, typer.Argument(help="The card's drive named bootfs.")],
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting, such as mains_hz=60.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take gazelet off the card again.")] = False,
) -> None:
    """Add gazelet to a card that Raspberry Pi Imager has just written with Raspberry Pi OS Lite (64-bit).

    Imager's settings are kept. No password and no remote login is added.
    """
    plan = plan_undo(boot) if undo else plan_card(boot, parse_assignments(assignments or []))
    if not dry_run:
        plan.write()
    for name, content in plan.files.items():
        verbs = ("Removed", "Would remove") if content is None else ("Wrote", "Would write")
        print(verbs[dry_run], boot / name)
    for note in plan.notes:
        print("Note:", note)
    if not plan.files:
        print("The card is already up to date.")
    elif not (dry_run or undo):
        print("Eject the card and start the Pi with it. It is ready when its green light blinks in pairs.")
