import copy
import shutil
import threading
from types import SimpleNamespace

import pytest

from gazelet_firmware.device.interfaces import MemoryStore
from support.desktop import Desktop, wait_for
from support.sitter import WANTED, seated


@pytest.fixture(scope="package")
def shared_desktop(tmp_path_factory):
    desktop = Desktop(tmp_path_factory.mktemp("desktop"))
    yield desktop
    desktop.close()


@pytest.fixture
def desktop(shared_desktop):
    yield shared_desktop
    shared_desktop.end_programs()


@pytest.fixture
def clicks(desktop):
    """What the page of buttons has been given: hit or miss, the button, x and y."""
    page, lines = desktop.start("support.buttons"), []
    threading.Thread(target=lambda: lines.extend(line.split() for line in page.stdout), daemon=True).start()
    wait_for(lambda: desktop.find(WANTED), "the page of buttons")
    return lines


@pytest.fixture(scope="package")
def first_calibration(shared_desktop, tmp_path_factory):
    """A new user's, with every default, on the second monitor."""
    home, store = tmp_path_factory.mktemp("first"), MemoryStore()
    with pytest.MonkeyPatch.context() as patch, seated(shared_desktop, store=store) as sitter:
        patch.setenv("GAZELET_HOME", str(home))
        code, out, err = sitter.run(sitter.follow_dots(), "calibrate", "--monitor", 2)
    assert code == 0, err
    return SimpleNamespace(home=home, store=store, out=out, sitter=sitter)


@pytest.fixture
def store(first_calibration, home):
    """That user's device, and their profiles, for one test to change."""
    shutil.copytree(first_calibration.home, home, dirs_exist_ok=True)
    return copy.deepcopy(first_calibration.store)


@pytest.fixture
def sitter(desktop, store):
    with seated(desktop, store=store) as sitter:
        yield sitter
