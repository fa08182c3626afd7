"""Where a command shows its targets: in the terminal, or to a simulated person."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gazelet.calibration.choreography import Choreography, Cue, Look
from gazelet.calibration.plans import Plan
from gazelet.calibration.presenting import Draw, perform, require_watcher
from gazelet.cli.progress import progress
from gazelet.client import Client
from gazelet.errors import GazeletError
from gazelet.screen import Screen

# A full screen of the usual cells, twice as high as wide, has about this shape.
CELL_ASPECTS = (0.35, 0.7)
MIN_COLUMNS, MIN_ROWS = 90, 26
MARKS = "O", "o", "+"


class Stage:
    def __init__(self, client: Client) -> None:
        require_watcher(client)
        self._client = client
        self._simulated = bool(client.info.simulated_screen)
        self._introduced = False
        if not self._simulated and not sys.stdout.isatty():
            raise GazeletError("Targets are drawn in the terminal. Run this in one, without redirecting it.")

    def show(self, plan: Plan, screen: Screen) -> list[Look]:
        return list(self.perform(plan, screen))

    def perform(self, plan: Plan, screen: Screen) -> Iterator[Look]:
        if self._simulated:
            with progress(f"Targets ({plan.name})", len(plan.steps)) as update:
                yield from perform(self._client, Choreography(plan, screen), lambda cue: update(cue.index))
            return
        self._introduce()
        size = shutil.get_terminal_size()
        _require_full_screen(size.columns, size.lines, screen)
        with _terminal(size.columns, size.lines, screen) as draw:
            yield from perform(self._client, Choreography(plan.on_cells(*size), screen), draw)

    def _introduce(self) -> None:
        if not self._introduced and sys.stdin.isatty():
            input("Make this terminal fill the screen (often F11), press Enter, and follow the mark. ")
        self._introduced = True


def _require_full_screen(columns: int, rows: int, screen: Screen) -> None:
    aspect = (screen.width_px / columns) / (screen.height_px / rows)
    if columns < MIN_COLUMNS or rows < MIN_ROWS or not CELL_ASPECTS[0] <= aspect <= CELL_ASPECTS[1]:
        raise GazeletError(
            f"A terminal of {columns} x {rows} characters does not seem to fill a {screen.width_px} x "
            f"{screen.height_px} screen, so targets would be misplaced. Enlarge it, or use a smaller font."
        )


@contextmanager
def _terminal(columns: int, rows: int, screen: Screen) -> Iterator[Draw]:
    from rich.console import Console
    from rich.control import Control

    console = Console(highlight=False, markup=False)
    drawn = None

    def draw(cue: Cue) -> None:
        nonlocal drawn
        column = min(int(cue.x_px / screen.width_px * columns), columns - 1)
        row = min(int(cue.y_px / screen.height_px * rows), rows - 1)
        mark = MARKS[min(int(cue.progress * len(MARKS)), len(MARKS) - 1)]
        if (column, row, mark, cue.prompt) == drawn:
            return
        drawn = column, row, mark, cue.prompt
        # Beside the target, where it can be read without looking far away.
        prompt_column = max(0, min(column - len(cue.prompt) // 2, columns - len(cue.prompt) - 1))
        with console:
            console.control(
                Control.clear(), Control.move_to(prompt_column, row + (2 if row < rows / 2 else -2))
            )
            console.out(cue.prompt, style="dim", end="")
            console.control(Control.move_to(column, row))
            console.out(mark, style="bold reverse", end="")

    with console.screen():
        yield draw
