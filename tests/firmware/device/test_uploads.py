from hashlib import sha256

import pytest

from gazelet_firmware.protocol.messages import (
    GAZE,
    TRIAL,
    Done,
    ErrorReply,
    ForgetModel,
    Gaze,
    Heartbeat,
    HeartbeatReply,
    Hello,
    Identity,
    Trial,
    UploadBegin,
    UploadChunk,
    UploadCommit,
    model_id,
    pack_profile,
)
from support.fakes import Bench, model_for

OLD, NEW = model_for(shift=(1, 0)), model_for(shift=(2, 0))


def upload(blob, purpose="profile", **settings):
    blob = pack_profile(blob, settings) if purpose == "profile" else blob
    chunks = [UploadChunk(start, blob[start : start + 30]) for start in range(0, len(blob), 30)]
    return [UploadBegin(len(blob), sha256(blob).digest(), purpose), *chunks, UploadCommit()]


def send(bench, requests):
    for request in requests:
        bench.ask(request, Done)


def shift_in_use(bench, subscriptions=GAZE):
    bench.ask(Heartbeat(subscriptions, 7, 0), HeartbeatReply)
    return bench.run(1, Gaze)[0].x - 320


@pytest.fixture
def bench(fake_tracking):
    bench = Bench()
    send(bench, upload(OLD))
    return bench


def test_a_model_is_used_at_once_and_after_a_restart(bench):
    send(bench, upload(NEW))
    assert shift_in_use(bench) == shift_in_use(Bench(bench.store)) == 2
    assert bench.ask(Hello(), Identity).facts["model_id"] == model_id(NEW)


def test_a_profiles_settings_come_with_it_and_yield_to_later_changes(bench):
    send(bench, upload(NEW, eyes="left", area_top=0.5))
    assert bench.device.settings["eyes"] == Bench(bench.store).device.settings["eyes"] == "left"
    Bench(bench.store).device.settings.change({"eyes": "right"})
    bench = Bench(bench.store)
    send(bench, upload(OLD))
    settings = Bench(bench.store).device.settings
    assert (settings["eyes"], settings["area_top"]) == ("right", 0.5)


def test_every_request_may_come_twice(bench):
    send(bench, [request for request in upload(NEW) for _ in range(2)])
    assert shift_in_use(bench) == 2


def test_an_upload_interrupted_anywhere_leaves_the_old_model(bench):
    for count in range(len(upload(NEW))):
        send(bench, upload(NEW)[:count])
        assert shift_in_use(bench) == shift_in_use(Bench(bench.store)) == 1


@pytest.mark.parametrize(
    ("requests", "cause"),
    [
        ([*upload(NEW)[:2], UploadCommit()], "Only 30 of"),
        ([upload(NEW)[0], upload(NEW)[2]], "does not follow"),
        ([upload(NEW)[0], UploadChunk(0, NEW * 2)], "does not follow"),
        ([upload(OLD)[0], *upload(NEW)[1:]], "damaged on its way"),
        (upload(b"junk"), "model is damaged"),
        (upload(b""), "empty"),
        (upload(NEW, eyes="three"), "eyes cannot be"),
        ([UploadBegin(2**31, bytes(32), "profile")], "the device takes"),
        ([UploadBegin(1, bytes(32), "lunch")], "no upload for"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(bench, requests, cause):
    send(bench, requests[:-1])
    for _ in range(2):
        assert cause in bench.ask(requests[-1], ErrorReply).reason
    assert shift_in_use(bench) == shift_in_use(Bench(bench.store)) == 1


def test_a_full_store_leaves_the_old_model_in_use(bench):
    def refuse(name, content):
        raise OSError(28, "No space left on device")

    bench.store.save = refuse
    send(bench, upload(NEW)[:-1])
    assert "No space" in bench.ask(UploadCommit(), ErrorReply).reason
    assert shift_in_use(bench) == 1


def test_a_trial_lasts_only_while_its_flag_is_set(bench):
    send(bench, [Trial({"method": "strip"}), *upload(NEW, "trial")])
    assert shift_in_use(bench, GAZE | TRIAL) == 2
    bench.run(100, Gaze)
    assert bench.device.trackers.current() is bench.device.trackers.stored
    assert shift_in_use(bench, GAZE | TRIAL) == 2
    assert shift_in_use(bench) == 1


def test_a_restarted_device_does_not_pass_its_own_model_off_as_the_trial(bench):
    assert "restarted" in bench.ask(Heartbeat(GAZE | TRIAL, 7, 0), ErrorReply).reason
    assert bench.run(3, Gaze) == []


def test_a_stored_model_that_cannot_be_read_is_reported_and_kept(bench):
    bench.store.save("model", b"from a later firmware")
    assert "damaged" in Bench(bench.store).ask(Hello(), Identity).facts["model_problem"]
    assert bench.store.load("model") == b"from a later firmware"


def test_a_forgotten_model_stays_forgotten(bench):
    send(bench, [ForgetModel()])
    assert Bench(bench.store).ask(Hello(), Identity).facts["model_id"] == ""
