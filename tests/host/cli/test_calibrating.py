"""`calibrate`, `validate`, `recenter` and `profiles`, on the fake tracker and without a window."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from gazelet.calibration.calibration_session import WEAK, CalibrationSession
from gazelet.calibration.display import AGAIN, CalibrationDisplay, CancelledError
from gazelet.calibration.draft import Draft, load_draft
from gazelet.client.client import connect
from gazelet.sources.emulator import Emulator
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples
from gazelet.training.samples import SampleSet, TrainingSample
from support.fake_training import SCREEN, profile_for
from support.fakes import FakeCamera

QUICK = Draft(SampleSet("strip", SCREEN, ()), "auto", "quick", head_movement=False)


@pytest.fixture
def device(fake_tracking):
    with Emulator(FakeCamera(live=False)) as emulator:
        yield emulator


@pytest.fixture
def ada(device, run):
    """Runs a command on her device, which is calibrated."""

    def ada(*words):
        return run(*words, "--source", device.port, "--profile", "ada")

    assert ada("calibrate", "--plan", "quick").code == 0
    return ada


class Scripted(CalibrationDisplay):
    """Is cancelled at a target, and answers the result screen from a list."""

    def __init__(self, client, stop_at=None, answers=(), each_cue=lambda cue: None):
        super().__init__(client, SCREEN)
        self.stop_at, self.answers, self.each_cue, self.plans = stop_at, list(answers), each_cue, []

    def run(self, choreography, on_cue):
        self.plans.append(choreography.plan)

        def watch(cue):
            self.each_cue(cue)
            if cue.index == self.stop_at:
                raise CancelledError
            on_cue(cue)

        return super().run(choreography, watch)

    def conclude(self, evaluation, note, others=()):
        answer = self.answers.pop(0) if self.answers else ""
        assert answer in ("", *others)
        return answer

    def offer_retry(self, problem):
        return bool(self.conclude(None, problem, [AGAIN]))


def sit(device, draft=QUICK, **script):
    with connect(device.port) as client:
        stage = Scripted(client, **script)
        return stage, list(CalibrationSession(stage, profile_store.path_of("ada")).attempts(draft))


def test_a_false_start_does_not_replace_a_longer_unfinished_calibration(device, run):
    for stop_at in (9, 2):
        with pytest.raises(CancelledError):
            sit(device, stop_at=stop_at)
    assert load_draft(profile_store.path_of("ada")).done_count == 9
    done = run("calibrate", "--resume", "--profile", "ada", "--source", device.port)
    assert "of 16 targets" in done.out
    assert [path.name for path in profile_store.folder().iterdir()] == ["ada.gazelet"]


def test_a_long_plan_is_saved_as_it_goes_in_case_of_a_crash(device):
    counts = []

    def look_at_the_disk(cue):
        if cue.index == 119:
            counts.append(load_draft(profile_store.path_of("ada")).done_count)

    with pytest.raises(CancelledError):
        sit(device, replace(QUICK, plan_name="grid"), stop_at=120, each_cue=look_at_the_disk)
    assert 85 < counts[0] < 100


def test_weak_spots_are_redone_alone_and_then_checked_on_other_targets(device):
    def stray_once(cue):
        device.device.camera.slip = 0.05 * (cue.count == 12 and cue.index == 3)

    stage, attempts = sit(device, answers=[WEAK], each_cue=stray_once)
    _, first_check, redone, second_check = ([step.place for step in plan.steps] for plan in stage.plans)
    assert pytest.approx(first_check[3]) in redone
    assert len(redone) < 5
    assert not {*map(str, redone)} & {*map(str, second_check)}
    assert attempts[1].outcome.learned.training.target_count == 16 + len(redone)


def test_a_failure_can_be_tried_again_without_hands(device):
    camera = device.device.camera

    def leave_for_a_while(cue):
        camera.gaze = None if 200 < camera.read_count < 520 else camera.gaze or (0.5, 0.5)

    stage, (attempt,) = sit(device, answers=[AGAIN], each_cue=leave_for_a_while)
    assert attempt.adopted
    assert 2 < len(stage.plans[1].steps) < 12  # it goes on, and does not start again


def test_samples_are_added_and_weak_targets_replaced(ada):
    path = profile_store.path_of("ada")
    count = len(load_samples(path))
    assert ada("calibrate", "--add", "--plan", "quick").code == 0
    assert len(load_samples(path)) == pytest.approx(2 * count, abs=5)
    profile_store.save(
        path, replace(load_profile(path), notes={"weak_places": [[0.04, 0.04]]}), load_samples(path)
    )
    assert ada("calibrate", "--weak").code == 0
    assert {each.sitting for each in load_samples(path) if each.target_x + each.target_y < 50} == {2}


def test_recentering_by_a_stare_elsewhere_changes_nothing(ada, device):
    before = profile_store.path_of("ada").read_bytes(), device.device.store.load("model")
    device.device.camera.look_at = lambda x, y: None
    device.device.camera.gaze = (0.1, 0.9)
    assert "Nothing was changed" in ada("recenter").err
    assert not device.device.trackers.stored.correction.to_bytes()
    assert (profile_store.path_of("ada").read_bytes(), device.device.store.load("model")) == before


def test_recentering_leaves_the_profile_alone_is_stated_in_logs_and_is_undone(ada, device, tmp_path):
    def first_x(name):
        assert ada("record", tmp_path / name, "--seconds", 0.2).code == 0
        log = (tmp_path / name).read_text()
        return "# correction: -6" in log, float(log.splitlines()[-1].split(",")[5])

    before, camera = profile_store.path_of("ada").read_bytes(), device.device.camera
    camera.slip = 0.1
    assert ada("recenter").code == 0
    camera.gaze = (0.5, 0.5)
    assert first_x("corrected.csv") == (True, pytest.approx(320, abs=4))
    assert "learned correction: -6" in ada("track", "--seconds", 0.1).err
    assert profile_store.path_of("ada").read_bytes() == before
    assert ada("recenter", "--undo").code == 0
    assert first_x("undone.csv") == (False, pytest.approx(384, abs=4))


def test_recentering_never_corrects_someone_elses_model(ada, device, run):
    profile_store.save(profile_store.path_of("bo"), profile_for(shift=(9, 9)), ())
    assert "holds another calibration" in run("recenter", "--source", device.port, "--profile", "bo").err


def test_two_people_share_a_device(ada, device, run):
    profile_store.save(profile_store.path_of("bo"), profile_for(shift=(40, 0)), ())
    assert "the device holds it" in run("profiles", "use", "bo", "--source", device.port).out
    assert [line[:5] for line in run("profiles").out.splitlines()] == ["  ada", "* bo "]
    assert re.search(r"mean error +(39|40)\.", run("validate", "--source", device.port).out)
    assert "holds another calibration" in ada("mouse").err
    run("profiles", "use", "ada", "--source", device.port)
    assert "Verdict: good" in run("validate", "--source", device.port).out


def test_a_calibration_that_only_the_device_has_is_not_replaced_unasked(ada, device, run):
    profile_store.save(
        profile_store.path_of("bo"),
        replace(profile_for(shift=(9, 0)), notes={"area": {"area_left": 0.5}}),
        (),
    )
    run("profiles", "delete", "ada")
    assert "no copy" in run("profiles", "use", "bo", "--source", device.port).err
    assert run("profiles", "use", "bo", "--source", device.port, "--force").code == 0
    assert device.device.settings["area_left"] == 0.5


def test_a_device_forgets_only_what_has_a_copy_unless_forced(device, ada, run):
    forget = ("profiles", "forget", "--source", device.port)
    profile_store.delete("ada")
    assert "no copy" in run(*forget).err
    assert device.device.trackers.stored.model
    assert run(*forget, "--force").code == 0
    assert not device.device.trackers.stored.model


@pytest.mark.parametrize("command", ["calibrate", "record folder"])
@pytest.mark.parametrize(
    ("method", "prompted"), [("face", True), ("face-classic", False), ("strip-classic", False)]
)
def test_the_classic_methods_ask_for_no_head_movement(
    device, run, monkeypatch, home, command, method, prompted
):
    plans = []

    def note_plan(_stage, choreography, _on_cue):
        plans.append(choreography.plan)
        raise CancelledError

    monkeypatch.setattr("gazelet.cli.open_display.ProgressDisplay.run", note_plan)
    monkeypatch.chdir(home)
    run(*command.split(), "--source", device.port, "--method", method)
    assert any(step.prompt for step in plans[0].steps) == prompted


def test_profiles_are_renamed_exported_imported_and_deleted(run, tmp_path):
    for _ in range(2):
        profile_store.save(
            profile_store.path_of("ada"), profile_for(), [TrainingSample(0, 1, 2, b"eye")], current=True
        )
    run("profiles", "rename", "ada", "Zoë B")
    assert (profile_store.names(), profile_store.current_name()) == (["Zoë B"], "Zoë B")
    run("profiles", "export", "Zoë B", tmp_path / "bare.gazelet")
    run("profiles", "export", "Zoë B", tmp_path / "full.gazelet", "--samples")
    run("profiles", "delete", "Zoë B")
    assert not list(profile_store.folder().iterdir())
    for name in ("bare", "full"):
        run("profiles", "import", tmp_path / f"{name}.gazelet")
    assert [len(load_samples(profile_store.path_of(name))) for name in profile_store.names()] == [0, 1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("profiles use nobody", "The profiles are: ada, bo, broken"),
        ("profiles use broken", "damaged"),
        ("profiles rename ada bo", "bo already"),
        ("profiles rename ada ../ada", "cannot name a profile"),
        ("profiles export ada kept", "exists already"),
        ("profiles import kept", "not a profile"),
        ("profiles import profiles/ada.gazelet", "ada already"),
        ("profiles delete nobody", "There is no profile"),
        ("calibrate --source sim --resume", "left unfinished"),
        ("calibrate --source sim --add --weak", "Choose one"),
        ("calibrate --source sim --profile ada --add", "no samples"),
        ("validate --source sim", "no calibration"),
        ("recenter --source sim", "There is no profile"),
        ("mouse --source sim", "no calibration"),
        ("mouse --source sim dwell_s", "NAME=VALUE"),
        ("view --source webcam:63", "ebcam 63"),
    ],
)
def test_bad_input_gets_its_cause_and_loses_nothing(fake_tracking, run, home, monkeypatch, words, cause):
    for name in ("ada", "bo"):
        profile_store.save(profile_store.path_of(name), profile_for(), ())
    for junk in (profile_store.path_of("broken"), home / "kept"):
        junk.write_text("kept")
    monkeypatch.chdir(home)

    def contents():
        files = (path for path in home.rglob("*") if path.is_file() and path.parent.name != "locks")
        return {path: path.read_bytes() for path in files}

    before = contents()
    done = run(*words.split())
    assert done.code == 1
    assert cause in done.err
    assert contents() == before


def test_no_command_imports_qt_before_it_needs_a_window():
    script = (
        "import importlib, sys\n"
        "from gazelet.cli.app import COMMANDS\n"
        "for path in COMMANDS.glob('[a-z]*.py'):\n"
        "    importlib.import_module(f'gazelet.cli.commands.{path.stem}')\n"
        "print(*sys.modules)"
    )
    assert "PySide6" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_without_a_display_a_window_is_refused_in_one_line(device, variables):
    usual = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    command = [sys.executable, "-m", "gazelet", "view", "--source", device.port]
    done = subprocess.run(command, env=usual | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No window can be opened" in done.stderr or "Qt cannot be loaded" in done.stderr
