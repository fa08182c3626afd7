import av
import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.sources.video import read_video

COUNT, RATE_HZ = 100, 25


def write_video(path, codec="libx264", first=0, sound_s=0, options=None):
    """A negative `first` leaves frames before the start, as trimming without encoding does."""
    with av.open(str(path), "w", options=options or {}) as container:
        video = container.add_stream(codec, RATE_HZ, width=64, height=48)
        sound = container.add_stream("libopus", 48000, layout="mono") if sound_s else None
        for index in range(COUNT):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 30 + 2 * index, np.uint8), "rgb24")
            frame.pts = first + index
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000 * sound_s), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 48000, 0
            container.mux(sound.encode(silence) + sound.encode())
    return path


@pytest.mark.parametrize(
    ("name", "how", "hidden"),
    [
        ("trimmed.mp4", {"first": -30}, 30),
        ("whole.ts", {}, 0),
        ("whole.m2ts", {}, 0),
        ("late.mkv", {"first": 250}, 0),
        ("sound.mkv", {"sound_s": 8}, 0),
        ("sound.webm", {"sound_s": 8, "codec": "libvpx"}, 0),
    ],
)
def test_a_whole_video_gives_each_frame_that_it_shows(tmp_path, name, how, hidden):
    frames = list(read_video(write_video(tmp_path / name, **how), 30))
    assert [int(frame.rgb[0, 0, 1]) for frame in frames] == pytest.approx(
        range(30 + 2 * hidden, 230, 2), abs=4
    )
    assert [frame.captured_ns for frame in frames] == pytest.approx(np.arange(COUNT - hidden) * 4e7, abs=2)


@pytest.mark.parametrize(
    ("name", "options"), [("a.mkv", {}), ("a.ts", {}), ("a.m2ts", {}), ("a.mp4", {"movflags": "faststart"})]
)
@pytest.mark.parametrize("lost_bytes", [100, 301, 702])
def test_a_video_that_lacks_even_a_little_says_so(tmp_path, name, options, lost_bytes):
    path = write_video(tmp_path / name, options=options)
    path.write_bytes(path.read_bytes()[:-lost_bytes])
    with pytest.raises(GazeletError, match="breaks off"):
        list(read_video(path, 30))


def test_a_transport_stream_that_is_cut_between_packets_says_so_by_its_last_picture(tmp_path):
    with av.open(str(path := tmp_path / "a.ts"), "w") as container:
        video = container.add_stream("mpeg2video", RATE_HZ, width=160, height=120)
        for noise in np.random.default_rng(0).integers(0, 255, (5, 120, 160, 3), np.uint8):
            container.mux(video.encode(av.VideoFrame.from_ndarray(noise, "rgb24")))
        container.mux(video.encode())
    path.write_bytes(path.read_bytes()[: -3 * 188])
    with pytest.raises(GazeletError, match="breaks off"):
        list(read_video(path, 30))


def test_text_is_no_video(tmp_path):
    (tmp_path / "notes.txt").write_text("some notes\n" * 500)
    with pytest.raises(GazeletError, match="not a video"):
        list(read_video(tmp_path / "notes.txt", 30))
