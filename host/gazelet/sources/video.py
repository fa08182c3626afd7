"""A video's frames, through FFmpeg, which also tells whether the file is whole."""

import logging
import os
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from gazelet.errors import GazeletError
from gazelet.records.frames import require_size, to_frame
from gazelet_firmware.imaging.frame import BGR, Frame

# Matroska and MP4 report a cut only in FFmpeg's log.
CUT_MESSAGES = ("ended prematurely", "partial file")
TS_SYNC_BYTE, TS_PACKET_BYTES = 0x47, (188, 204)  # from that byte to the end, without and with parity

logging.getLogger("libav").addHandler(logging.NullHandler())  # its messages would bury ours


def count_frames(path: Path) -> int:
    """For a progress bar: 0 where the container does not say."""
    with suppress(av.FFmpegError, IndexError), _open(path) as container:
        return container.streams.video[0].frames
    return 0


def read_video(path: Path, assumed_rate_hz: float) -> Generator[Frame, None, None]:
    """Upright, and timed from the first. Run it on one thread, whose log it reads."""
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    count, time_s, zero_s, whole = 0, 0.0, None, False
    reformatter = VideoReformatter()
    with av.logging.Capture() as logs, suppress(av.FFmpegError, IndexError), _open(path) as container:
        stream = container.streams.video[0]
        require_size(stream.width, stream.height)
        interval_s = 1 / float(stream.guessed_rate or assumed_rate_hz)
        for packet in container.demux() if container.format.name != "tty" else ():  # it would film any text
            if packet.is_corrupt:
                break
            for picture in stream.decode(packet) if packet.stream is stream else ():
                zero_s = picture.time if zero_s is None else zero_s
                stamped_s = 0.0 if picture.pts is None else picture.time - zero_s
                time_s = stamped_s if stamped_s > time_s or not count else time_s + interval_s
                count += 1
                bgr = reformatter.reformat(picture, format="bgr24").to_ndarray()
                upright = np.ascontiguousarray(np.rot90(bgr, round(picture.rotation / 90)), np.uint8)
                yield to_frame(upright, round(time_s * 1e9), order=BGR)
        else:
            whole = not any(cut in text for _, _, text in logs for cut in CUT_MESSAGES)
            if count and container.format.name == "mpegts":  # it states no length
                whole = whole and not picture.is_corrupt and _ends_with_a_packet(path)
    if not count:
        raise GazeletError(f"{path} is not a video that can be read. Convert it to MP4 (H.264).")
    if not whole:
        raise GazeletError(
            f"{path} breaks off after {count} frames. "
            "Copy it again, or repair it with `ffmpeg -i IN -an OUT.mp4`."
        )


def _ends_with_a_packet(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-max(TS_PACKET_BYTES), os.SEEK_END)
        tail = file.read()
    return any(tail[-size] == TS_SYNC_BYTE for size in TS_PACKET_BYTES)


def _open(path: Path) -> av.container.InputContainer:
    return av.open(str(path.resolve()), metadata_errors="ignore")
