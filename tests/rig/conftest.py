import pytest

from support.film import FRESH, GRID, shoot


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    folder = tmp_path_factory.mktemp("film")
    shoot(folder, GRID + FRESH)
    return folder
