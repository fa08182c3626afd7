import errno
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gazelet
from gazelet.errors import GazeletError
from gazelet.records.events import Marker, marker_text
from gazelet.storage import profile_store
from gazelet.storage.log_reader import NUMBERS, read_log
from gazelet.storage.log_writer import LogWriter
from gazelet.storage.profile import load_profile, save_profile
from gazelet_firmware import __version__
from support.fake_training import profile_for
from support.fakes import FakeCamera
from support.serving import fake_device, until
from support.traces import SCREEN, Trace, two_trials


def read(path):
    return read_log(path, lambda screen: screen or SCREEN, NUMBERS)


def test_a_log_gives_back_its_samples_markers_and_screen(tmp_path):
    trace = two_trials()
    log = read(trace.write(tmp_path / "gaze.csv"))
    assert (log.screen, log.markers) == (SCREEN, tuple(trace.markers))
    for back, sample in zip(log.samples(), trace.samples, strict=True):
        assert (back.state, back.sequence) == (sample.state, sample.sequence)
        assert (back.time_s, back.x_px) == pytest.approx((sample.time_s, sample.x_px), abs=1e-3, nan_ok=True)


@given(st.text(st.sampled_from("'=+-@\",;# a\n\0é"), max_size=6).map(lambda text: text + "."))
def test_any_marker_comes_back_and_none_is_a_formula(tmp_path_factory, text):
    trace = Trace().look(9, 9, 0.04).mark(marker_text(text))
    path = trace.write(tmp_path_factory.mktemp("log") / "gaze.csv")
    assert read(path).markers[0].text == marker_text(text)
    assert path.read_text("utf-8").partition(',,"')[2][0] not in "=+-@"


@pytest.mark.parametrize("padding", [b"", b"\0" * 64])
def test_a_log_cut_at_any_byte_gives_only_whole_rows(tmp_path, padding):
    path = Trace().look(400, 300, 0.04).mark("café, two").look(400, 300, 0.02).write(tmp_path / "gaze.csv")
    whole, content = read(path), path.read_bytes()
    for size in range(len(b"".join(content.splitlines(keepends=True)[:-2])), len(content)):
        if padding and content[size - 1] > 127:
            continue  # A disk is not filled to the middle of a letter by whole lines.
        path.write_bytes(content[:size] + padding)
        log = read(path)
        assert log.markers in ((), whole.markers)
        assert len(log.times_s) >= 2
        assert np.array_equal(log.columns["distance_mm"], whole.columns["distance_mm"][: len(log.times_s)])


@pytest.mark.usefixtures("fake_tracking")
def test_a_killed_recording_has_its_samples_and_markers_on_the_disk(tmp_path):
    path = tmp_path / "gaze.csv"
    with fake_device() as device:
        words = [sys.executable, "-m", "gazelet", "record", path, "--source", device.port, "--markers"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(b"trial 1\n")
            until(lambda: path.exists() and "trial 1" in (text := path.read_text()) and text.count("\n") > 20)
            process.kill()
    log = read(path)
    assert [marker.text for marker in log.markers] == ["trial 1"]
    assert set(log.columns["x"][log.valid]) == {160}


def test_one_sample_is_synced_without_waiting_for_more(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_size))
    writer = LogWriter(tmp_path / "gaze.csv", SCREEN, None, None, live=True)
    writer.send(Trace().look(1, 1, 1).samples[0])
    until(lambda: len(synced) == 2)
    assert synced[0] < synced[1] == writer.path.stat().st_size
    writer.close()


def test_a_full_disk_is_an_error_and_leaves_the_log_whole(tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    writer = LogWriter(tmp_path / "gaze.csv", SCREEN, None, None, live=True)
    before = writer.path.read_bytes()
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(GazeletError, match="No space left"):
        until(lambda: writer.send(Marker(time.perf_counter(), "go")))
    with pytest.raises(GazeletError):
        writer.close()
    assert writer.path.read_bytes() == before


@pytest.mark.usefixtures("fake_tracking")
def test_record_never_replaces_a_log(run, tmp_path):
    with fake_device() as device:
        words = "record", tmp_path / "gaze.csv", "--source", device.port, "--seconds", 0.2
        assert "Logged" in run(*words).out
        first = (tmp_path / "gaze.csv").read_bytes()
        assert "Name a new file" in run(*words).err
    assert (tmp_path / "gaze.csv").read_bytes() == first


def test_another_programs_table_needs_only_time_and_gaze(tmp_path):
    (tmp_path / "theirs.csv").write_text("Time s;X;Y\n0,0;10;20\n0,1;n/a;n/a\n0,2;30;40")
    log = read(tmp_path / "theirs.csv")
    assert [sample.state for sample in log.samples()] == ["tracking", "eyes_lost", "tracking"]
    assert log.columns["raw_x"][2] == 30


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# gazelet_log: 2\ntime_s,x,y\n", "Update gazelet"),
        ("time_s,x,y\n1,1,1\n", "1 samples"),
        ("time_s,x,y\n2,1,1\n1,1,1\n", "line 3: time_s goes back"),
        ("time_s,x,y\n1,1,1\n,1,1\n", "line 3: time_s is empty"),
        ("time_s,x,y\n1,1e200,1\n", "too large"),
        ("time_s,x,y,state\n1,1,1,asleep\n", "line 2: state is 'asleep'"),
        ("time_s,x,y\n" + "1,1,1\n" * 3 + "2,1,1\n" * 3, "decimals"),
    ],
)
def test_a_bad_log_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "gaze.csv").write_text(content)
    with pytest.raises(GazeletError, match=cause):
        read(tmp_path / "gaze.csv")


@pytest.mark.usefixtures("fake_tracking")
def test_the_header_names_the_profile_method_camera_and_software(tmp_path):
    save_profile(tmp_path / "Ada, Monday.gazelet", profile_for(), ())
    with (
        gazelet.connect(FakeCamera(live=False), profile=tmp_path / "Ada, Monday.gazelet") as client,
        client.log(tmp_path / "gaze.csv"),
    ):
        client.read(), client.read()
    assert read(tmp_path / "gaze.csv").provenance == {
        "profile": "Ada Monday",
        "method": "strip",
        "camera": "fake",
        "software": f"gazelet {__version__}",
        "firmware": __version__,
    }


@pytest.mark.usefixtures("fake_tracking")
def test_a_devices_profile_is_found_in_one_pass_over_the_saved_ones(tmp_path, monkeypatch):
    for name, shift in (("ada", 5), ("eve", 0)):
        profile_store.save(profile_store.path_of(name), profile_for(shift=(shift, 0)), ())
    opened = []
    monkeypatch.setattr(
        "gazelet.storage.profile.load_profile", lambda path: opened.append(path.stem) or load_profile(path)
    )
    with gazelet.connect(FakeCamera(live=False)) as client:
        client.install(profile_for())
        client.end_trial()
        with client.log(tmp_path / "gaze.csv"):
            client.read(), client.read()
    assert (opened, read(tmp_path / "gaze.csv").provenance["profile"]) == (["fake", "ada", "eve"], "eve")


def test_batches_join_up_and_an_error_names_its_line(tmp_path, monkeypatch):
    path = two_trials().write(tmp_path / "gaze.csv")
    whole = read(path)
    for module in ("log_reader", "gaze_log"):
        monkeypatch.setattr(f"gazelet.storage.{module}.BATCH_ROWS", 2)
    assert (repr(list(read(path).samples())), read(path).markers) == (
        repr(list(whole.samples())),
        whole.markers,
    )
    path.write_text("time_s,x,y\n1,1,1\n\n3,1,1\n2,1,1\n")
    with pytest.raises(GazeletError, match="line 5: time_s goes back"):
        read(path)
