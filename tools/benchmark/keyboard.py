"""The keyboard's delays and memory, in a process of its own for each language."""

import json

from tools.benchmark.job import Job
from tools.benchmark.processes import python, run
from tools.benchmark.tables import figure, median_and_tail_ms, print_table

LANGUAGES = ("en", "de", "fi")  # the last two have wordfreq's longest lists


def row(language: str) -> list[str]:
    found = json.loads(run(*python("keyboard", language), QT_QPA_PLATFORM="offscreen"))
    times_ms = [figure(1000 * found[name]) for name in ("load_s", "open_s")]
    glances_ms = [*median_and_tail_ms(found["glances_s"]), figure(1000 * max(found["glances_s"]))]
    return [language, *times_ms, *glances_ms, figure(found["added_mb"]), figure(found["peak_mb"])]


def measure(_: Job) -> None:
    headings = ["Language", "Loading", "Opening", "Candidates", "99th percentile", "Longest", "MB", "At peak"]
    print_table("The keyboard with a full vocabulary, ms of CPU with drawing", headings, map(row, LANGUAGES))
