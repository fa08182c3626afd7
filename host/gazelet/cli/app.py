"""Finds the commands, runs one, and turns errors into messages."""

import importlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.progress import show_compiling
from gazelet.errors import GazeletError
from gazelet_firmware import __version__

COMMANDS = Path(__file__).with_name("commands")


def run(words: list[str]) -> None:
    show_compiling()
    try:
        try:
            _build_app(words[0] if words else "")(words, prog_name="gazelet")
        finally:
            _flush_output()
    except BrokenPipeError:  # the reader closed the pipe
        sys.exit(1)
    except (GazeletError, OSError) as error:
        print(f"gazelet: {_explain(error)}", file=sys.stderr)
        sys.exit(1)


def _flush_output() -> None:
    """A flush that fails at interpreter exit would print a traceback."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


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
            app.command(path.stem, short_help=_summary(path))(lambda: None)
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
