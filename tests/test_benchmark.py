"""That the benchmark runs. No time is asserted."""

import subprocess
import sys
from pathlib import Path


def test_the_benchmark_prints_a_row_for_each_scene():
    words = ["-m", "tools.benchmark", "frames", "--methods", "strip-classic", "--sizes", "640x480"]
    printed = subprocess.check_output([sys.executable, *words], cwd=Path(__file__).parents[1], text=True)
    headings, _, tracked, _, _, cold, _, _, empty = (
        line.strip("| ").split(" | ") for line in printed.splitlines() if line.startswith("|")
    )
    assert len(tracked) == len(headings)
    assert min(int(row[-1].rstrip("%")) for row in (tracked, cold)) > 50
    assert empty[-1] == "0%"
