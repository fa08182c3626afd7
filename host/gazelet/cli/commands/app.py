"""Set up by questions, then point by eye at every start."""

import faulthandler
import os
import sys
import traceback
from contextlib import suppress
from typing import Annotated

import typer

from gazelet.app.supervisor import CRASHED, log, supervise
from gazelet.errors import GazeletError


def command(
    source: Annotated[
        str | None, typer.Option(help="Set up with this source, in place of those that are found.")
    ] = None,
    crash_count: Annotated[int | None, typer.Option("--supervised", hidden=True)] = None,
) -> None:
    """The first start asks a few questions and calibrates. Later ones point at once, as `mouse` does.

    It adds itself to the system's launcher, waits for its camera, and comes back after a crash.
    """
    if crash_count is None:
        words = ["--source", source] if source else []
        supervise([sys.executable, "-P", "-m", "gazelet", "app", *words, "--supervised"])
        return
    from gazelet.cli.open_display import require_qt

    require_qt()
    faulthandler.enable()
    try:
        from gazelet.ui.app.run import App

        with suppress(KeyboardInterrupt):
            App(source).run(crash_count)
    except GazeletError:  # it shows its own errors, so there is no window
        raise
    except Exception:
        log(traceback.format_exc())
        raise typer.Exit(CRASHED) from None
    os._exit(0)  # All is saved, and a library that failed while Python ends would be taken for a crash.
