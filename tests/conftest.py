import signal
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from gazelet.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# A shell ignores SIGINT in a background job, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the profiles of whoever runs it."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GAZELET_HOME", str(folder))
    return folder


@pytest.fixture
def fake_tracking(monkeypatch):
    """The tracker, training and `sim` source of support/fakes.py, which need no compiler."""
    from support import fake_training

    fake_training.install(monkeypatch)


@pytest.fixture
def run(capsys):
    """Runs a command in this process, and gives its `code`, `out` and `err`."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run


def pytest_collection_modifyitems(items):
    """The longest files go first, so that both workers end together."""
    longest = ("tests/windows/", "tests/end_to_end/", "tests/rig/")
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in longest])
