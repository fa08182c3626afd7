"""The command, with an emulated device."""

import json
import socket

import numpy as np
import pytest
from websockets.sync.client import connect

import gazelet
from gazelet.records.drift_checks import drift_checks
from gazelet.storage import profile_store
from gazelet.storage.log_reader import read_log
from gazelet.storage.profile import save_profile
from support.fake_training import profile_for
from support.serving import PATIENCE_S, GazeClient, fake_device, serving, until
from support.traces import Trace

pytestmark = pytest.mark.usefixtures("fake_tracking")

POINTS = ((0.1, 0.1), (0.9, 0.1), (0.5, 0.5), (0.1, 0.9), (0.9, 0.9))


def start_unseen(client, points=POINTS):
    client.set("CALIBRATE_CLEAR")
    for x, y in points:
        client.set("CALIBRATE_ADDPOINT", X=x, Y=y)
    client.set("CALIBRATE_DELAY", VALUE=0.1)
    client.set("CALIBRATE_TIMEOUT", VALUE=0.4)
    client.set("CALIBRATE_START", STATE=1)


def await_gaze(device, client, x):
    device.device.camera.gaze = (0.5, 0.5)
    client.enable("POG_BEST")
    client.expect("REC", BPOGX=f"{x:.5f}", BPOGV="1")


def test_a_client_that_draws_its_own_targets_calibrates_without_touching_the_stored_model():
    with fake_device() as device:
        device.device.camera.slip = 0.05
        with serving(device.port, "--opengaze", 0) as server, GazeClient(server.port) as client:
            await_gaze(device, client, 0.55)
            start_unseen(client)
            started = [client.expect("CAL", ID="CALIB_START_PT") for _ in POINTS]
            assert [(float(each["CALX"]), float(each["CALY"])) for each in started] == list(POINTS)
            result = client.expect("CAL", ID="CALIB_RESULT")
            assert (result["CALX2"], result["LX2"], result["RV2"]) == ("0.90000", "0.90000", "1")
            assert client.get("CALIBRATE_RESULT_SUMMARY")["VALID_POINTS"] == "5"
            await_gaze(device, client, 0.5)
            assert not device.device.calibrating()
        for profile, x_px in ((None, 352), ("opengaze", 320)):
            with gazelet.connect(device.port, profile=profile) as direct:
                assert until(lambda: (sample := direct.latest()).valid and sample).x_px == x_px
    assert profile_store.current_name() == "default"


def test_the_brief_plan_announces_its_targets_and_answers_with_fresh_ones():
    with (
        fake_device(calibrated=False) as device,
        serving(device.port, "--opengaze", 0, "--plan", "brief") as server,
        GazeClient(server.port) as client,
    ):
        client.set("CALIBRATE_SHOW", STATE=1)
        client.set("CALIBRATE_START", STATE=1)
        *trained, result = (client.expect("CAL") for _ in range(13))
    fresh = {(result[f"CALX{n}"], result[f"CALY{n}"]) for n in range(1, 6) if result[f"LV{n}"] == "1"}
    assert len(fresh - {(each["CALX"], each["CALY"]) for each in trained}) == 5


def test_a_failed_cancelled_or_abandoned_calibration_changes_nothing():
    with fake_device() as device, serving(device.port, "--opengaze", 0) as server:
        device.device.camera.slip = 0.05
        with GazeClient(server.port) as client:
            start_unseen(client, POINTS[:2])
            result = client.expect("CAL", ID="CALIB_RESULT")
            assert (result["LV1"], result["LV2"]) == ("0", "0")
            start_unseen(client)
            client.expect("CAL", PT="1")
            client.set("CALIBRATE_START", STATE=0)
            start_unseen(client)
            client.expect("CAL", PT="1")
        with GazeClient(server.port) as client:
            until(lambda: not device.device.calibrating())
            await_gaze(device, client, 0.55)
    assert (server.err.count("nothing has changed"), server.err.count("cancelled")) == (3, 2)
    assert profile_store.names() == []


def test_it_says_what_is_missing(run):
    assert "--opengaze 4242" in run("serve").err
    with fake_device(calibrated=False) as device, socket.create_server(("127.0.0.1", 0)) as taken:
        assert "gazelet calibrate" in run("serve", "--source", device.port, "--websocket", 0).err
        assert "in use" in run("serve", "--source", device.port, "--opengaze", taken.getsockname()[1]).err


def test_it_listens_on_loopback_alone_unless_told_otherwise(run, monkeypatch):
    addresses, create = [], socket.create_server
    monkeypatch.setattr(
        socket, "create_server", lambda at, **more: addresses.append(at) or create(at, **more)
    )
    with fake_device() as device:
        assert (
            run("serve", "--source", device.port, "--opengaze", 0, "--websocket", 0, "--seconds", 0.1).code
            == 0
        )
    assert addresses == [("127.0.0.1", 0)] * 2


@pytest.mark.parametrize("host", [(), ("--host", "127.0.0.2"), ("--host", "::1"), ("--host", "LocalHost")])
def test_lsl_starts_only_where_the_network_is_let_in(run, host):
    done = run("serve", "--lsl", "--source", "nowhere", *host)
    assert (done.code, "--host 0.0.0.0" in done.err) == (1, True)


def receive(web, kind):
    return until(lambda: (item := json.loads(web.recv(PATIENCE_S)))["type"] == kind and item)


def test_a_log_is_played_over_and_over_with_its_events_and_takes_drift_checks(tmp_path):
    stored = Trace(noise_px=0).mark("old").look(400, 300, 0.3).write(tmp_path / "stored.csv")
    with (
        serving(stored, "--websocket", 0, "--log", tmp_path / "new.csv") as server,
        connect(f"ws://127.0.0.1:{server.port}", proxy=None, max_queue=None) as web,
    ):
        assert receive(web, "event")["kind"] == "fixation"
        sample = [receive(web, "sample") for _ in range(40)][-1]
        look = {"x": 430, "y": 340, "time_s": sample["time_s"]}
        web.send(json.dumps({"drift_check": look}))
        assert receive(web, "drift_check").items() >= {"dx": -30, "error": 50, "corrected": 0}.items()
        web.send(json.dumps({"drift_check": look | {"correct": True}}))
        assert "--learn" in receive(web, "error")["text"]
    log = read_log(tmp_path / "new.csv", lambda screen: screen)
    assert np.median(np.diff(log.times_s)) == pytest.approx(1 / 60, abs=1e-4)
    assert [marker.text for marker in log.markers] == ["drift at 430.0 340.0: -30.0 -40.0 px"]


def test_an_open_gaze_client_of_a_played_log_gets_an_answer_to_its_calibration(tmp_path):
    stored = Trace(noise_px=0).look(960, 540, 0.3).write(tmp_path / "stored.csv")
    with serving(stored, "--opengaze", 0) as server, GazeClient(server.port) as client:
        start_unseen(client)
        assert client.expect("CAL", ID="CALIB_RESULT")["LV5"] == "0"
        client.enable("POG_BEST")
        client.expect("REC", BPOGX="0.50000", BPOGV="1")


@pytest.mark.parametrize("kind", [(), ("--pictures",)])
def test_a_recording_is_played(run, tmp_path, kind):
    save_profile(profile_store.locate(None), profile_for(), ())
    run("record", tmp_path / "one", "--source", "sim", "--plan", "none", "--seconds", 0.2, *kind)
    done = run(
        "serve",
        "--source",
        tmp_path / "one",
        "--websocket",
        0,
        "--seconds",
        0.5,
        "--log",
        tmp_path / "new.csv",
    )
    assert (done.code, "Playing" in done.out) == (0, True)
    assert ",tracking," in (log := (tmp_path / "new.csv").read_text())
    assert ",320.0,240.0," in log


def test_a_marker_asks_for_a_drift_check_and_its_correction(tmp_path):
    log = tmp_path / "gaze.csv"
    with (
        fake_device() as device,
        serving(device.port, "--opengaze", 0, "--learn", "--log", log) as server,
        GazeClient(server.port) as client,
    ):
        client.enable("POG_BEST")
        client.expect("REC", BPOGV="1")
        # Under load, the 0.35 s before a request may have had no frame.
        until(
            lambda: (
                client.set("USER_DATA", VALUE="drift correct 200 360") and " px corrected" in log.read_text()
            )
        )
        until(lambda: abs(640 * float(client.expect("REC", BPOGV="1")["BPOGX"]) - 200) < 5)
    checks = drift_checks(read_log(log, lambda screen: screen).markers)
    assert next(check.dx_px for check in checks if check.valid) == -40
