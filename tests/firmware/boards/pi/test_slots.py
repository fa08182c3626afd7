import contextlib
import io
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gazelet.peripheral.bundle import FIRMWARE, build_bundle
from gazelet_firmware.boards.pi import launch, slots
from gazelet_firmware.boards.pi.slots import ENTRY_POINT, Slots, firmware_id
from gazelet_firmware.device.file_store import FileStore

WARM = "gazelet_firmware/boards/pi/warm.py"


@pytest.fixture(autouse=True)
def _no_sync(monkeypatch):
    monkeypatch.setattr(slots.os, "sync", lambda: None, raising=False)


def bundle(text="", **more):
    files = {ENTRY_POINT: text, WARM: "", "gazelet_firmware/__init__.py": ""} | more
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def start(state):
    """What the entry point that the launcher picks says; None for the factory copy."""
    slot = launch.choose(Slots(state), state / "starts")
    return (Slots(state).folder(slot) / ENTRY_POINT).read_text() if slot else None


def update(state, text):
    Slots(state).install(bundle(text))
    assert start(state) == text
    Slots(state).confirm()


def test_updates_alternate_between_the_slots(tmp_path):
    assert start(tmp_path) is None
    for text, slot in [("one", "a"), ("two", "b"), ("three", "a")]:
        update(tmp_path, text)
        assert Slots(tmp_path).active == slot
    assert start(tmp_path) == "three"


def test_the_real_bundle_unpacks_to_the_same_build(tmp_path):
    Slots(tmp_path).install(build_bundle())
    assert firmware_id(tmp_path / "slot-a") == firmware_id(FIRMWARE.parent)


def test_firmware_that_never_proves_itself_is_tried_once(tmp_path):
    update(tmp_path, "good")
    Slots(tmp_path).install(bundle("hangs"))
    assert [start(tmp_path), start(tmp_path)] == ["hangs", "good"]
    assert "before it had proved itself" in Slots(tmp_path).failure


def test_firmware_that_fails_its_self_test_is_never_started(tmp_path):
    update(tmp_path, "good")
    Slots(tmp_path).install(bundle("bad", **{WARM: "import absent"}))
    assert start(tmp_path) == "good"
    assert "No module named 'absent'" in Slots(tmp_path).failure


@pytest.mark.skipif(sys.platform == "win32", reason="the board is Linux")
def test_firmware_on_trial_that_hangs_is_ended(tmp_path):
    Slots(tmp_path).install(bundle("import time; time.sleep(60)"))
    script = (
        "import pathlib; from gazelet_firmware.boards.pi import launch, paths as places; "
        "places.STATE = places.RUNTIME = pathlib.Path.cwd(); launch.TRIAL_S = 1; launch.main()"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGALRM


def test_a_slot_that_keeps_failing_gives_way_to_the_factory_copy(tmp_path):
    update(tmp_path, "rotten")
    assert [start(tmp_path) for _ in range(4)] == ["rotten"] * 3 + [None]


def test_power_lost_at_any_write_leaves_whole_firmware(tmp_path, monkeypatch):
    outcomes = []
    for allowed in range(6):
        state = tmp_path / str(allowed)
        state.mkdir()
        update(state, "old")
        Slots(state).install(bundle("pending"))
        budget = iter(range(allowed))

        def failing(write, budget=budget):
            return lambda *arguments: (next(budget), write(*arguments))

        with monkeypatch.context() as patch, contextlib.suppress(StopIteration):
            patch.setattr(Path, "write_bytes", failing(Path.write_bytes))
            patch.setattr(FileStore, "save", failing(FileStore.save))
            Slots(state).install(bundle("new"))
        outcomes.append(start(state))
    assert outcomes == ["pending", "old", "old", "old", "old", "new"]


@pytest.mark.parametrize(
    "content",
    [
        b"not a zip",
        bundle(**{"gazelet_firmware/../outside.py": ""}),
        bundle(**{"other/module.py": ""}),
        bundle(**{"gazelet_firmware/boards": ""}),
        bundle(**{"gazelet_firmware/huge": bytes(slots.MAX_UNPACKED_BYTES + 1)}),
    ],
    ids=range(5),
)
def test_what_is_not_firmware_is_refused_before_any_write(tmp_path, content):
    with pytest.raises(ValueError, match="not gazelet firmware"):
        Slots(tmp_path).install(content)
    assert [path.name for path in tmp_path.rglob("*")] == ["store"]


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_damaged_bundle_is_refused_or_stays_in_its_slot(tmp_path, damage):
    content = bytearray(bundle("print(1)"))
    for place, value in damage:
        content[place] = value
    with contextlib.suppress(ValueError):
        Slots(tmp_path).install(bytes(content))
    assert {path.name for path in tmp_path.iterdir()} <= {"store", "slot-a"}
