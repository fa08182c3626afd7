"""The host calibrates the MicroPython board, and that model gives the same gaze everywhere."""

import json
import os
import struct
import subprocess
import sys
import tty
from importlib.util import find_spec

import numpy as np
import pytest

from gazelet.calibration.choreography import Choreography
from gazelet.calibration.learning import add_session, learn
from gazelet.calibration.presenting import perform
from gazelet.client.client import connect
from gazelet.peripheral.inspection import board_facts
from gazelet.training.samples import SampleSet
from gazelet_firmware.pointer import hid
from support import film as scene
from support.rig import GUEST, REPOSITORY, RIG, require_root_folder
from support.tools import missing, require

MICROPYTHON = ["micropython", "-X", "heapsize=4M"]


def build_bundle(folder, architecture):
    require("mpy-cross")
    script = REPOSITORY / "tools/micropython/build_bundle.py"
    subprocess.run([sys.executable, script, "--arch", architecture, "--out", folder], check=True)


def gaze_in(film, *interpreter, **variables):
    command = [*interpreter, GUEST / "player.py", film]
    rows = json.loads(subprocess.check_output(command, env=os.environ | variables))
    assert [row[0] for row in rows] == [0] * len(rows)
    return np.array(rows)[:, 1:]


@pytest.fixture(scope="module")
def board(film):
    """A client of the .mpy bundle, which it has calibrated."""
    require("micropython")
    if os.uname().machine != "x86_64":
        missing("an x86-64 machine, where MicroPython has a viper compiler")
    build_bundle(film / "bundle", "x64")
    theirs, ours = os.openpty()
    tty.setraw(ours)
    os.set_blocking(theirs, False)
    variables = os.environ | {"MICROPYPATH": f"{film / 'bundle'}:{GUEST}"}
    process = subprocess.Popen([*MICROPYTHON, GUEST / "openmv.py"], stdin=theirs, cwd=film, env=variables)
    try:
        with connect(os.ttyname(ours), method="strip") as client:
            choreography = Choreography(scene.short_plan(1.0), scene.RIG.screen)
            looks = list(perform(client, choreography, lambda cue: None))
            assert not (film / "reports").exists()
            profile = learn(
                add_session(SampleSet("strip", scene.RIG.screen, (), None), looks), "auto"
            ).profile
            (film / "model.bin").write_bytes(profile.model)
            client.install(profile)
            yield client
    finally:
        process.kill()
        process.wait()
        os.close(theirs)
        os.close(ours)


@pytest.fixture(scope="module")
def gaze_here(board, film):
    return gaze_in(film, sys.executable)


def test_the_micropython_board_clicks_where_its_user_looks(board, film):
    assert board.info.python == "micropython"
    assert (film / "descriptor").read_bytes() == hid.descriptor(hid.ABSOLUTE)
    x, y = scene.FRESH[0]
    board.show_target(x, y)
    board.stream()
    for _, _ in zip(range(3000), board.samples(), strict=False):
        reports = (film / "reports").read_bytes() if (film / "reports").exists() else b""
        if presses := [report for report in struct.iter_unpack(hid.REPORT_FORMAT, reports) if report[0]]:
            break
    assert np.array(presses[0][1:3]) / hid.RANGE == pytest.approx((x, y), abs=0.08)
    assert board_facts(board)["memory_mb"] < 4
    board.configure(pointer="off")


def test_micropython_gives_the_same_gaze(gaze_here, film):
    there = gaze_in(film, *MICROPYTHON, MICROPYPATH=str(film / "bundle"))
    assert there == pytest.approx(gaze_here, abs=1e-6)


def test_a_cortex_a53_with_the_pis_own_python_gives_the_same_gaze(gaze_here, film):
    require("qemu-aarch64")
    require_root_folder("arm")
    there = gaze_in(film, RIG / "arm-python", PYTHONPATH=str(REPOSITORY / "firmware"))
    assert there == pytest.approx(gaze_here, abs=1e-6)


def test_the_bundle_compiles_for_a_cortex_m7(tmp_path):
    build_bundle(tmp_path, "armv7m")
    assert (tmp_path / "gazelet_firmware/tracking/tracker.mpy").read_bytes().startswith(b"M")


def test_the_board_type_checks_against_micropythons_stubs(tmp_path):
    if not (REPOSITORY / "build/board-stubs/stdlib").exists():
        missing("the stubs from .ci/install-board-stubs")
    if not find_spec("mypy"):
        missing("mypy")
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=tools/micropython/mypy.ini",
        f"--cache-dir={tmp_path}",
    ]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
