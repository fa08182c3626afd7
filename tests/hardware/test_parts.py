import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

HARDWARE = Path(__file__).parents[2] / "hardware"
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
SMALLEST = "--monitor-mm 5 --lip-mm 2 --down-deg 0 --up-deg 0 --rim-mm 1 --hooks-apart-mm 24"
LARGEST = "--monitor-mm 80 --lip-mm 30 --down-deg 30 --up-deg 35 --rim-mm 8 --hooks-apart-mm 130"


def make(out, options):
    command = [sys.executable, HARDWARE / "make_stl.py", "--out", out, *options.split()]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("options", ["", SMALLEST, LARGEST + " --pi full --camera global-shutter"])
def test_each_file_is_one_watertight_solid(tmp_path, options):
    assert make(tmp_path, options).returncode == 0
    assert len(list(tmp_path.iterdir())) == 3
    for path in tmp_path.iterdir():
        triangles = [
            list(map(tuple, c)) for c in np.frombuffer(path.read_bytes(), FACET, offset=84)["corners"]
        ]
        edges = Counter((t[i - 1], t[i]) for t in triangles for i in range(3))
        assert all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items()), path.name
        reached = {triangles[0][0]}
        while more := {end for start, end in edges if start in reached} - reached:
            reached |= more
        assert reached == {start for start, _ in edges}, path.name


def test_a_size_that_cannot_work_is_refused(tmp_path):
    assert "must be from 5 to 80" in make(tmp_path, "--monitor-mm 2").stderr
