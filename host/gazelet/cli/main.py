"""Finds the commands, runs one, and turns errors into messages."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from gazelet.errors import GazeletError
from gazelet_firmware import __version__

COMMANDS = Path(__file__).with_name("commands")


def main(words: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if words is None else words)
    try:
        _build_app(words[0] if words else "")(words, prog_name="gazelet")
    except (GazeletError, OSError) as error:
        print(f"gazelet: {error}", file=sys.stderr)
        sys.exit(1)


def _build_app(chosen: str) -> typer.Typer:
    # Rich help would take longer to import than the 0.2 s that help may take.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for path in sorted(COMMANDS.glob("[a-z]*.py")):
        if path.stem != chosen:
            app.command(path.stem, help=_summary(path))(lambda: None)
            continue
        module = importlib.import_module(f"gazelet.cli.commands.{chosen}")
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=chosen, help=module.__doc__)
        else:
            app.command(chosen, help=module.command.__doc__ or module.__doc__)(module.command)
    return app


def _summary(path: Path) -> str:
    return path.read_text(encoding="utf-8").split('"""')[1].splitlines()[0]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gazelet {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Where on the screen you are looking. Start with `gazelet demo`."""
