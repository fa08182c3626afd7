import cv2
import numpy as np
import pytest

import gazelet
from support.fake_training import picture_for

pytestmark = pytest.mark.usefixtures("fake_tracking")


def samples_of(source):
    with gazelet.connect(source, method="strip") as client:
        return list(client.samples())


def write_video(path, frame_count):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 25, (320, 240), False)
    for index in range(frame_count):
        writer.write(np.full((240, 320), 30 + 2 * index, np.uint8))
    writer.release()
    return path


def test_a_folder_is_read_in_natural_order_whatever_its_pictures_are(tmp_path):
    cv2.imwrite(str(tmp_path / "2.png"), np.full((9, 9), 40 * 257, np.uint16))
    cv2.imwrite(str(tmp_path / "10.JPG"), np.full((1080, 1920, 3), 50, np.uint8))
    cv2.imwrite(str(tmp_path / "11.png"), np.full((1, 1, 4), 60, np.uint8))
    (tmp_path / "._2.png").write_text("left by macOS")
    (tmp_path / "notes.txt").write_text("hello")
    assert [sample.left_x_px for sample in samples_of(tmp_path)] == [40, 50, 60]


def test_a_video_gives_every_frame_with_its_own_time(tmp_path):
    samples = samples_of(write_video(tmp_path / "film.avi", 100))
    assert [sample.time_s for sample in samples] == pytest.approx([index / 25 for index in range(100)])
    assert [sample.left_x_px for sample in samples] == pytest.approx(range(30, 230, 2), abs=2)


def test_a_video_that_breaks_off_says_so(tmp_path):
    path = write_video(tmp_path / "film.avi", 100)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(gazelet.GazeletError, match="breaks off"):
        samples_of(path)


@pytest.mark.parametrize("share", [0, 0.1, 0.9])
def test_an_unreadable_picture_is_named(tmp_path, share):
    whole = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 255, (99, 99), np.uint8))[1].tobytes()
    (tmp_path / "bad.jpg").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(gazelet.GazeletError, match=r"bad\.jpg: It is damaged"):
        samples_of(tmp_path)


def test_stills_are_tracked_afresh(tmp_path):
    for name in "abc":
        cv2.imwrite(str(tmp_path / f"{name}.png"), picture_for((0, 0)))
    counts = []
    for stills in (False, True):
        with gazelet.connect(tmp_path, method="strip", stills=stills) as client:
            list(client.samples())
            counts.append(client.connection.transport.device.trackers.trial.forget_count)
    assert counts[1] - counts[0] == 3
