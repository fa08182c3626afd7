import json
import random
from pathlib import Path

import av
import numpy as np
import pytest

from gazelet.calibration.video_offset import LATENCY_S, find_offset
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.records.sample import Sample
from gazelet.storage.log_reader import read_log
from gazelet.storage.profile import load_profile, load_samples, save_profile
from gazelet.storage.video_tables import read_dot_video
from gazelet_firmware.formats import observation
from support.fake_training import SCREEN, picture_for, profile_for

DOTS = [(64, 48), (576, 432), (320, 48), (64, 432), (576, 48), (320, 240), (576, 240), (64, 240), (320, 432)]
RATE_HZ = 20
TRAIN = "train", "video.mkv", "--targets", "dots.csv", "--screen", "640x480", "--out", "ada.gazelet"


def write_dots(dots=DOTS, start_s=1):
    rows = (f"{start_s + number},{x},{y}\n" for number, (x, y) in enumerate(dots))
    Path("dots.csv").write_text("time_s,target_x,target_y\n" + "".join(rows))
    return read_dot_video(Path("video.mkv"), Path("dots.csv"), SCREEN)


@pytest.fixture(autouse=True)
def folder(fake_tracking, tmp_path, monkeypatch):
    """The video began 2 s before the table's clock, and its person looks at each dot at once."""
    monkeypatch.chdir(tmp_path)
    dots = write_dots()
    with av.open("video.mkv", "w") as container:
        stream = container.add_stream("ffv1", RATE_HZ, width=32, height=16, pix_fmt="gray")
        for index in range(13 * RATE_HZ):
            x, y = dots.target_at(index / RATE_HZ - 2) or (200, 200)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture_for((x / 640, y / 480)), "gray")))
        container.mux(stream.encode())


def captures_of(video, offset_s):
    """Pupils that follow the dots late, in a head that drifts as far as they move."""
    chance, captures = random.Random(1), []
    for index in range(22 * RATE_HZ):
        time_s, seen = index / RATE_HZ, observation.Observation.blank([])
        x, y = video.target_at(time_s - offset_s - LATENCY_S) or (320, 240)
        for field, value in (
            (observation.X, time_s - x / 60),
            (observation.Y, y / 90),
            (observation.CONFIDENCE, 1),
        ):
            seen.numbers[observation.EYES + field] = chance.gauss(value, 0.2)
        captures.append(Capture(Sample(time_s, index, "uncalibrated"), seen.to_bytes()))
    return captures


@pytest.mark.parametrize("offset_s", [-2.3, 0, 7.61])
def test_the_offset_is_found_from_the_eyes(offset_s):
    video = write_dots()
    assert find_offset(video, captures_of(video, offset_s), "strip-classic")[0] == pytest.approx(
        offset_s, abs=0.05
    )


def test_the_white_of_the_eye_shows_a_glance_that_the_pupils_place_does_not():
    video, captures = write_dots([(x, 240) for x, _ in DOTS]), []
    for index in range(14 * RATE_HZ):
        x, _ = video.target_at(index / RATE_HZ - 1.5 - LATENCY_S) or (320, 240)
        crop = np.full((observation.CROP_ROWS, observation.CROP_COLUMNS), 120, np.uint8)
        crop[:, : observation.CROP_COLUMNS // 2] = 90 + x // 10
        seen = observation.Observation.blank([bytearray(crop)] * 2)
        seen.numbers[observation.EYES + observation.CONFIDENCE] = 1
        captures.append(Capture(Sample(index / RATE_HZ, index, "uncalibrated"), seen.to_bytes()))
    assert find_offset(video, captures, "strip")[0] == pytest.approx(1.5, abs=0.05)


def test_other_dots_and_a_repeating_pattern_are_refused():
    captures = captures_of(write_dots(), 2)
    chance = random.Random(2)
    other = write_dots([(chance.randrange(640), chance.randrange(480)) for _ in range(20)])
    repeating = write_dots(DOTS[:2] * 20, start_s=-10)
    for video, seen in ((other, captures), (repeating, captures_of(repeating, 2))):
        with pytest.raises(GazeletError, match="give --offset"):
            find_offset(video, seen, "strip-classic")


def test_a_video_trains_and_evaluates_with_no_copy_of_its_frames(run, monkeypatch):
    assert run(*TRAIN, "--offset", 2, "--screen-mm", "400x300").code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["ada.gazelet", "dots.csv", "video.mkv"]
    assert (load_profile(Path("ada.gazelet")).screen, len(load_samples(Path("ada.gazelet")))) == (
        SCREEN,
        9 * RATE_HZ,
    )
    monkeypatch.setattr("gazelet.cli.footage.find_offset", lambda *_: (2.0, 0.9))
    done = run("evaluate", "video.mkv", "--targets", "dots.csv", "--profile", "ada.gazelet", "--json")
    result = json.loads(done.out)
    assert (result["target_count"], result["offset_s"], result["mean"]["px"] < 3) == (9, 2, True)
    assert "offset of +2.00 s" in done.err


@pytest.mark.parametrize(
    ("words", "rows", "cause"),
    [
        (TRAIN[:2], None, "--targets"),
        (TRAIN[:4], None, "--screen 1920x1080"),
        ((*TRAIN, "--offset", 99), None, "Check --offset"),
        ((*TRAIN, "--out", "dots.csv", "--force"), None, "also the input"),
        (TRAIN, "0,9,9\n1,900,9\n", "line 3: the target 900, 9 is off"),
        (TRAIN, "0,0.1,0.1\n1,0.9,0.9\n", "Give pixels"),
        (TRAIN, "0,9,9\n0,90,9\n", "two dots have one time"),
        (TRAIN, "5000,9,9\n5001,90,9\n", "from the video's start"),
    ],
)
def test_a_bad_request_names_its_cause(run, words, rows, cause):
    if rows:
        Path("dots.csv").write_text("time_s,target_x,target_y\n" + rows)
    assert cause in run(*words).err
    assert not Path("ada.gazelet").exists()


def test_markers_are_attached_to_a_videos_log(run):
    save_profile(Path("ada.gazelet"), profile_for(), ())
    Path("markers.csv").write_text("Time s;Marker\n2,5;hide\n1;show cat\n50;late\n")
    words = "record", "gaze.csv", "--profile", "ada.gazelet", "--marker-file", "markers.csv", "--offset", 2
    assert "use --markers" in run(*words, "--source", "sim").err
    assert "1 of the 3 markers" in run(*words, "--source", "video.mkv").out
    log = read_log(Path("gaze.csv"), lambda screen: screen)
    assert [(each.time_s, each.text) for each in log.markers] == [
        (3, "show cat"),
        (4.5, "hide"),
        (52, "late"),
    ]
    assert log.provenance["camera"] == "video.mkv"
