"""The command, with an emulated device."""

import socket

import pytest

import gazelet
from gazelet.storage import profile_store
from support.serving import GazeClient, fake_device, serving, until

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
