"""One module a command, named after it and imported only when it runs.

A module defines `command`: a function with typer annotations, or a `typer.Typer` for a group.
The first line of the module's docstring is its entry in `gazelet --help`.
"""
