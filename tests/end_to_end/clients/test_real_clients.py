"""Other people's programs against gazelet, each in a network that has only loopback."""

import csv
import json
import math
import subprocess
from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from gazelet.sources.emulator import Emulator
from gazelet.sources.simulated import SimulatedSource
from support.browser import browser
from support.serving import fake_device, loopback_only, serving, until
from support.tools import missing, require
from support.traces import two_trials

PYGAZE = """
import json, sys, time
from pygaze._eyetracker.opengaze import OpenGazeTracker

tracker = OpenGazeTracker("127.0.0.1", int(sys.argv[1]), "pygaze.tsv")
points = tracker.calibrate()
# While nothing streams, PyGaze's reader can keep the socket's lock until a question has timed out unsent.
tracker.start_recording()
error_px, valid_count = tracker.calibrate_result_summary()
tracker.log("trial 1: left <cue>")
gazes = []
for _ in range(40):
    time.sleep(0.05)
    gazes.append(tracker.sample())
tracker.stop_recording()
tracker.close()
print(json.dumps({"points": points, "error_px": error_px, "valid_count": valid_count, "gazes": gazes}))
"""
INLET = """
import json, socket, sys
import pylsl

found = [pylsl.resolve_byprop("type", kind, timeout=60)[0] for kind in ("Gaze", "Markers")]
gaze, markers = map(pylsl.StreamInlet, found)
markers.open_stream(60)
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as opengaze:
    opengaze.sendall(b'<SET ID="USER_DATA" VALUE="go" />\\r\\n')
    marker = markers.pull_sample(60)
seen, now_s = gaze.pull_sample(60), pylsl.local_clock()
print(flush=True)
while (lost := gaze.pull_sample(60)[0])[2]:
    pass
print(json.dumps([gaze.info().get_channel_types(), marker, seen, now_s, lost]))
"""
PYMOVEMENTS = """
import json, sys
import pymovements as pm

experiment = pm.Experiment(1920, 1080, 53.1, 29.9, 60, origin="upper left", sampling_rate=1000 / 17)
gaze = pm.gaze.from_csv(sys.argv[1], experiment, time_column="time", time_unit="ms", pixel_columns=["x", "y"])
gaze.pix2deg()
gaze.detect("idt", minimum_duration=102)
print(json.dumps([len(gaze.samples), gaze.events.frame["onset"].to_list()]))
"""


@pytest.fixture
def inside():
    with loopback_only() as words:
        yield words


@pytest.fixture
def python(inside):
    return [*inside, require("gazelet-clients-python")]


def test_pygaze_calibrates_a_simulated_person_samples_and_marks(python, inside, tmp_path):
    source = SimulatedSource.from_seed(2, frame_rate=15)
    source.simulator.head_motion = "still"  # or the poses that get trained on would vary with the load
    source.read(0)
    options = "--opengaze", 0, "--still-head", "--log", tmp_path / "gaze.csv"
    with (
        Emulator(source) as device,
        serving(device.port, *options, inside=inside, fake_training=False) as server,
    ):
        printed = subprocess.check_output(
            [*python, "-c", PYGAZE, str(server.port)], cwd=tmp_path, timeout=300
        )
    result = json.loads(printed.splitlines()[-1])
    assert (result["valid_count"], server.err) == ("5", "")
    assert float(result["error_px"]) < 30
    assert all(math.dist((p["CALX"], p["CALY"]), (p["LX"], p["LY"])) < 0.08 for p in result["points"])
    last = result["points"][-1]  # which the person is still looking at
    gazes = [gaze for gaze in result["gazes"] if gaze[0]]
    assert math.dist(np.median(gazes, axis=0), (last["CALX"], last["CALY"])) < 0.08
    with (tmp_path / "pygaze.tsv").open() as theirs:
        assert [row["USER"] for row in csv.DictReader(theirs, delimiter="\t")].count(
            "trial 1: left <cue>"
        ) == 1
    assert '"trial 1: left <cue>"' in (tmp_path / "gaze.csv").read_text()


@pytest.mark.usefixtures("fake_tracking")
def test_an_lsl_inlet_gets_gaze_and_markers_on_its_clock(python, inside):
    if not find_spec("pylsl"):
        missing("pylsl")
    with (
        fake_device() as device,
        serving(device.port, "--opengaze", 0, "--lsl", "--host", "0.0.0.0", inside=inside) as server,
        subprocess.Popen([*python, "-c", INLET, str(server.port)], stdout=subprocess.PIPE) as inlet,
    ):
        inlet.stdout.readline()
        device.device.camera.gaze = None
        types, (marker, marked_s), (seen, seen_s), now_s, lost = json.loads(inlet.stdout.read())
    assert types[:3] == ["ScreenX", "ScreenY", "Confidence"]
    assert (marker, seen) == (["go"], [160, 360, 0.75, 160, 360, 0])
    assert now_s - 30 < marked_s < now_s
    assert now_s - 30 < seen_s < now_s
    assert math.isnan(lost[0])


def test_the_bids_validator_accepts_an_export(python, run, tmp_path):
    trace = two_trials().mark('=say "hello", twice')
    log, root = trace.look(9, 9, 0.1).write(tmp_path / "gaze.csv"), tmp_path / "study"
    trace.markers.clear()
    unmarked = trace.write(tmp_path / "unmarked.csv")
    assert run("export", log, "--format", "bids", "--out", root).code == 0
    assert run("export", unmarked, "--format", "bids", "--out", root, "--subject", "b2", "--run", 1).code == 0
    validate = [*python, "-c", "from bids_validator_deno import cli; cli()", root, "--format", "json"]
    done = subprocess.run(validate, capture_output=True, timeout=300)
    result = json.loads(done.stdout)
    assert [issue for issue in result["issues"]["issues"] if issue["severity"] == "error"] == []
    assert (done.returncode, result["summary"]["totalFiles"]) == (0, 14)


def test_pymovements_loads_an_export_and_finds_its_fixations(python, run, tmp_path):
    out = tmp_path / "even.csv"
    run("export", two_trials().write(tmp_path / "gaze.csv"), "--format", "pymovements", "--out", out)
    count, onsets_ms = json.loads(subprocess.check_output([*python, "-c", PYMOVEMENTS, out], timeout=300))
    assert count == 176
    assert onsets_ms == pytest.approx([0, 550, 1200, 2050], abs=40)


def test_chromium_shows_the_report_over_a_screenshot(inside, run, tmp_path):
    log = two_trials().mark("<img src=x onerror=alert(1)>").look(400, 800, 0.1).write(tmp_path / "gaze.csv")
    cv2.imwrite(str(tmp_path / "shot.png"), np.full((540, 960, 3), (0, 200, 0), np.uint8))
    assert run("report", log, "--screenshot", tmp_path / "shot.png").code == 0
    with browser(tmp_path / "chromium", inside) as page:
        page.open((tmp_path / "gaze.html").as_uri())
        text = page.value("document.body.textContent")
        box = page.value("document.querySelector('.map').getBoundingClientRect().toJSON()")
        picture = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        assert page.problems == []

    def colour_at(x, y):
        return picture[
            round(box["top"] + y / 1080 * box["height"]), round(box["left"] + x / 1920 * box["width"])
        ]

    assert "60.0 Hz" in text
    assert "<img src=x" in text
    assert colour_at(1500, 800) == pytest.approx((0, 200, 0), abs=8)
    assert min(colour_at(400, 800)[2], colour_at(1500, 300)[2]) > 180


@pytest.mark.usefixtures("fake_tracking")
def test_chromium_follows_gaze_on_the_example_page_and_other_pages_are_refused(inside, tmp_path):
    log = tmp_path / "gaze.csv"
    with (
        fake_device() as device,
        serving(device.port, "--websocket", 0, "--log", log, inside=inside) as server,
        browser(tmp_path / "chromium", inside) as page,
    ):
        page.open(f"http://127.0.0.1:{server.port}")
        page.value("full.click()")
        for gaze, card in (((0.25, 0.75), "D"), ((0.8, 0.3), "C")):
            device.device.camera.gaze = gaze
            page.await_true(f"document.querySelector('.seen')?.name === '{card}'")
        assert page.value("place.textContent") == "512, 144 px"
        assert page.problems == []
        until(lambda: '"card C"' in log.read_text())
        (tmp_path / "foreign.html").write_text("<title>Another site</title>")
        page.open((tmp_path / "foreign.html").as_uri())
        page.await_true("document.title === 'Another site'")
        attempt = (
            f"Object.assign(new WebSocket('ws://127.0.0.1:{server.port}'), {{onopen: tell, onerror: tell}})"
        )
        assert page.value(f"new Promise(tell => {attempt}).then(event => event.type)") == "error"
