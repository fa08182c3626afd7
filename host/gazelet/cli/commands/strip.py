"""Write the strip as a PDF to print."""

from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.options import one_of
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.files.atomic import write_atomically
from gazelet.printable.sheet import PAPERS, RULER_MM, make_pdf


def command(
    out: Annotated[Path, typer.Option(help="Where the PDF goes.")] = Path("gazelet-strip.pdf"),
    paper: Annotated[
        str,
        typer.Option(parser=str.lower, metavar="SIZE", callback=one_of(list(PAPERS)), help="a4 or letter."),
    ] = "a4",
    force: ForceOption = False,
) -> None:
    """Write the strip as a true-scale PDF, with a check ruler, folding steps and labels for the keys."""
    require_replaceable(out, "a strip", force)
    write_atomically(out, make_pdf(paper))
    if out.is_file():
        print(f"Saved {out}. Print it at 100% on matt card, and check that its ruler measures {RULER_MM} mm.")
