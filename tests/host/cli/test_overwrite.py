"""No command loses a file, or shows pictures of eyes to other users."""

import os
import sys
import threading
from dataclasses import replace

import pytest

from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples, save_profile
from support import fake_training
from support.fake_training import profile_for, write_recording
from support.traces import two_trials

CORNERS = [(0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9)]
VALIDATED = replace(profile_for(), notes={"validation": {"verdict": "good"}})
WRITERS = [
    "track --source one --profile ada --out",
    "track --source one --profile ada --format jsonl --out",
    "features one --out",
    *(f"export gaze.csv --format {form} --out" for form in ("csv", "jsonl", "events", "pymovements")),
    "export gaze.csv --regions regions.csv --out",
    "report gaze.csv --out",
    "evaluate one --profile ada --picture",
    "strip --out",
    "train one --out",
    "train one --add ada --out",
]


@pytest.fixture(autouse=True)
def folder(fake_tracking, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("one", "two"):
        write_recording(tmp_path / name, CORNERS)
    save_profile(tmp_path / "ada", VALIDATED, ())
    two_trials().write(tmp_path / "gaze.csv")
    (tmp_path / "regions.csv").write_text("name,left,top,width,height\nall,0,0,999,999\n")
    return tmp_path


@pytest.mark.parametrize("command", WRITERS)
def test_only_a_commands_own_output_is_replaced_without_force(run, folder, command):
    out = folder / "out"
    for precious in ((folder / "gaze.csv").read_bytes(), (folder / "ada").read_bytes(), b"<!doctype html>"):
        out.write_bytes(precious)
        assert "--force" in run(*command.split(), out).err
        assert out.read_bytes() == precious
    assert run(*command.split(), out, "--force").code == 0
    assert run(*command.split(), out).code == 0
    assert run(*command.replace(" one", " two").split(), out).code == 0


@pytest.mark.parametrize(
    "command", ["report gaze.csv", "demo --picture gaze.html", "calibrate --source sim --profile gaze.html"]
)
def test_an_unrelated_page_is_kept(run, folder, monkeypatch, command):
    if command.startswith("demo"):
        monkeypatch.delitem(sys.modules, "gazelet.sources.simulated")  # it imports the real one
    (folder / "gaze.html").write_text("<!doctype html><title>Shop</title>")
    assert "--force" in run(*command.split()).err
    assert "Shop" in (folder / "gaze.html").read_text()


def test_training_never_loses_the_current_calibration_or_its_backup(run):
    path = profile_store.locate(None)
    profile_store.save(path, VALIDATED, ())
    assert "another calibration" in run("train", "one").err
    assert load_profile(path) == VALIDATED
    assert run("train", "one", "--force").code == run("train", "one").code == 0
    assert "another calibration" in run("train", "two").err
    assert run("train", "two", "--force").code == 0
    assert load_profile(path.with_name("default.gazelet.previous")) == VALIDATED
    assert run("train", "one", "--add", "default").code == 0
    assert "another calibration" in run("train", "two").err


def test_two_additions_at_once_are_both_kept(run, monkeypatch):
    from gazelet.cli.commands.train import command

    run("train", "one")
    path, train = profile_store.locate(None), fake_training.train
    second = threading.Thread(target=command, args=([path.cwd() / "two"],), kwargs={"add": "default"})

    def train_beside_another(*arguments):
        if not second.ident:
            second.start()
            second.join(0.5)  # time enough to finish, were it not kept waiting
        return train(*arguments)

    monkeypatch.setattr(fake_training, "train", train_beside_another)
    run("train", "one", "--add", "default")
    second.join()
    assert len(load_samples(path)) == 3 * 12


def test_a_profile_that_is_being_changed_is_left_alone(run):
    with profile_store.locked(profile_store.locate("ada")):
        assert "Another gazelet" in run("calibrate", "--source", "sim", "--profile", "ada").err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_profiles_and_recordings_are_private(run, folder, home):
    before, umask = set(folder.rglob("*")), os.umask(0)
    try:
        run("record", "new", "--source", "sim", "--plan", "quick", "--pictures")
        run("train", "new", "--out", "new.gazelet")
        run("train", "new")
        profile_store.locate(None).chmod(0o644)
        run("train", "new", "--add", "default")
        run("profiles", "export", "default", "copy.gazelet")
    finally:
        os.umask(umask)
    made = [*set(folder.rglob("*")) - before, *home.glob("profiles/*")]
    assert {"000000.jpg", "new.gazelet", "copy.gazelet", "default.gazelet.previous"} < {p.name for p in made}
    assert [path for path in made if path.stat().st_mode & 0o077] == []
