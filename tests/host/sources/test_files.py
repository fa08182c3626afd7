import cv2
import numpy as np
import pytest
from PIL import Image

import gazelet
from support.fake_training import picture_for, write_picture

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
    write_picture(tmp_path / "2.png", np.full((9, 9), 40 * 257, np.uint16))
    write_picture(tmp_path / "10.JPG", np.full((1080, 1920, 3), 50, np.uint8))
    write_picture(tmp_path / "11.png", np.full((1, 1, 4), 60, np.uint8))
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
        write_picture(tmp_path / f"{name}.png", picture_for((0, 0)))
    counts = []
    for stills in (False, True):
        with gazelet.connect(tmp_path, method="strip", stills=stills) as client:
            list(client.samples())
            counts.append(client.connection.transport.device.trackers.trial.forget_count)
    assert counts[1] - counts[0] == 3


def greys_of(source):
    return [sample.left_x_px for sample in samples_of(source)]


def flat(grey):
    return Image.new("L", (16, 16), grey)


@pytest.mark.parametrize(
    "names",
    [
        "0.125.png 0.25.png 0.5.png 1.png",
        "t=9.75s.png t=9.8s.png t=10.0s.png",
        "take1.1.png take1.2.png take1.10.png",
        "12.59.9.png 12.59.10.png 13.0.0.png",
        "1.jfif 2.avif 3.gif 4.webp 5.tif 6.pnm",
    ],
)
def test_a_folder_gives_every_picture_in_the_order_of_its_numbers(tmp_path, names):
    greys = [
        flat(grey).save(tmp_path / name) or grey
        for name, grey in zip(names.split(), range(40, 200, 20), strict=False)
    ]
    assert greys_of(tmp_path) == pytest.approx(greys, abs=2)


@pytest.mark.parametrize("name", ["1.tif", "1.gif"])
def test_each_page_is_a_frame(tmp_path, name):
    flat(40).save(tmp_path / name, save_all=True, append_images=[flat(50), flat(60)])
    flat(70).save(tmp_path / "2.png")
    assert greys_of(tmp_path / name) == [40, 50, 60]
    assert greys_of(tmp_path) == [40, 50, 60, 70]
    assert [sample.time_s * 30 for sample in samples_of(tmp_path)] == pytest.approx([0, 1, 2, 3])


def test_deep_pictures_are_scaled_to_eight_bits(tmp_path):
    for most in (63, 1023, 4095, 16383):
        pixels = np.full(64, round(most * 85 / 255), ">u2" if most > 255 else "u1").tobytes()
        (tmp_path / f"{most}.pgm").write_bytes(f"P5 8 8 {most}\n".encode() + pixels)
    for name in ("a.png", "b.tif"):
        write_picture(tmp_path / name, np.full((8, 8), 341, np.uint16))
    assert greys_of(tmp_path) == [85] * 6


@pytest.mark.parametrize("side", [9000, 20000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    (tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255\n")  # decoding would call it damaged
    with pytest.raises(gazelet.GazeletError, match="at most 8192"):
        samples_of(tmp_path)


def test_a_picture_that_cannot_be_read_is_not_skipped(tmp_path):
    flat(40).save(tmp_path / "1.png")
    (tmp_path / "2.heic").write_bytes(bytes(64))
    with pytest.raises(gazelet.GazeletError, match=r"2\.heic"):
        samples_of(tmp_path)
