import re
import tomllib
from pathlib import Path


def test_every_dependency_has_both_bounds_so_that_an_install_does_not_rot():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    unbounded = [each for each in project["dependencies"] if not re.search(r">=[\d.]+,<[\d.]+", each)]
    assert unbounded == []
