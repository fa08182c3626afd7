"""Progress bars, on standard error and only where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gazelet_firmware.kernels import compile_progress

Item = TypeVar("Item")


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes how much is done. With no total, the bar only shows that work goes on."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=total)
        yield lambda done: bar.update(task, completed=done)


def show_compiling() -> None:
    """From now on. Any command may have to compile, wherever it first loads a kernel."""
    compiled = compile_progress.progress

    def show() -> None:
        line = f"Compiling for this computer, only this once: step {compiled.started_count}"
        print(line if compiled.busy_count else " " * len(line), end="\r", file=sys.__stderr__, flush=True)

    if sys.stderr and sys.stderr.isatty():
        compiled.on_change = show


def counted(items: Iterable[Item], label: str, total: int | None) -> Iterator[Item]:
    with progress(label, total or None) as update:
        for done, item in enumerate(items, 1):
            yield item
            update(done)
