"""Videos, recordings and folders of pictures, in lock-step so that no frame is dropped."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

from gazelet.errors import GazeletError
from gazelet.records.frames import GreyFirstFrame, Image, to_frame
from gazelet.sources.bgr_frame import BgrFrame
from gazelet.storage.recording import DESCRIPTION_NAME, INDEX_NAME, Recording, read_recording
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.imaging.frame import Frame

PICTURE_SUFFIXES = frozenset((".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp"))
MAX_PICTURE_BYTES = 2**29
ASSUMED_FRAME_RATE = 30.0
# Deep prefetch keeps the decoder threads awake: waking one costs a tenth of a small picture.
FEWEST_AHEAD, MOST_AHEAD, PIXELS_AHEAD = 4, 16, 2**23
# A container's count is often an estimate from its duration.
SHORT_VIDEO_SHARE = 0.9


class FileCamera(Camera):
    """Decodes a few frames ahead in other threads."""

    live = False

    def __init__(
        self, path: Path, frame_count: int, jobs: Iterator[Callable[[], Frame | None]], thread_count: int
    ) -> None:
        self._facts = {"name": str(path), "frame_count": frame_count}
        self._jobs = jobs
        self._pool = ThreadPoolExecutor(thread_count, "decoder")
        self._ahead: deque[Future[Frame | None]] = deque()
        self._ahead_count = FEWEST_AHEAD

    def read(self, timeout_s: float) -> Frame | None:
        room = max(0, self._ahead_count - len(self._ahead))
        self._ahead.extend(map(self._pool.submit, islice(self._jobs, room)))
        return self._ahead.popleft().result() if self._ahead else None

    def describe(self) -> dict[str, Any]:
        return self._facts

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Pictures(FileCamera):
    def __init__(
        self, path: Path, files: Sequence[Path], times_s: Sequence[float], focal_px: float | None = None
    ) -> None:
        self.files = files
        jobs = (partial(_read_frame, *pair, focal_px) for pair in zip(files, times_s, strict=True))
        super().__init__(path, len(files), jobs, thread_count=2)

    def read(self, timeout_s: float) -> Frame | None:
        if frame := super().read(timeout_s):
            self._ahead_count = min(
                max(PIXELS_AHEAD // (frame.width * frame.height), FEWEST_AHEAD), MOST_AHEAD
            )
        return frame

    @classmethod
    def of_recording(cls, recording: Recording) -> "Pictures":
        if recording.method:
            raise GazeletError(
                f"{recording.folder} holds eye measurements and no pictures. "
                "Use it with train or evaluate, or record again with --pictures."
            )
        files, times_s = [row.file for row in recording.rows], [row.time_s for row in recording.rows]
        return cls(recording.folder, files, times_s, recording.focal_px)


class Video(FileCamera):
    def __init__(self, path: Path) -> None:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # its warnings would bury our message
        self._path = path
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self._expected_count = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._interval_s = 1 / (rate if 0 < rate < 10_000 else ASSUMED_FRAME_RATE)
        self._count = 0
        # Fresh memory for each frame would cost as much as decoding it. One more is with the tracker.
        self._buffers: deque[tuple[Any, Any]] = deque([(None, None)] * (FEWEST_AHEAD + 1), FEWEST_AHEAD + 1)
        self._time_s = -self._interval_s
        super().__init__(path, self._expected_count, repeat(self._decode), thread_count=1)

    def close(self) -> None:
        super().close()
        self._capture.release()

    def _decode(self) -> Frame | None:
        picture, grey = self._buffers[0]
        decoded, picture = self._capture.read(picture)
        if not decoded:
            self._check_whole()
            return None
        self._count += 1
        time_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        self._time_s = time_s if time_s > self._time_s else self._time_s + self._interval_s
        frame = BgrFrame(cast(Image, picture), round(self._time_s * 1e9), grey)
        self._buffers.append((picture, frame.grey))
        return frame

    def _check_whole(self) -> None:
        if not self._count:
            raise GazeletError(f"{self._path} is not a video that can be read. Convert it to MP4 (H.264).")
        reached = max(self._count, self._time_s / self._interval_s + 1)
        if reached < SHORT_VIDEO_SHARE * self._expected_count - 2:
            raise GazeletError(
                f"{self._path} breaks off after {self._count} of {self._expected_count} frames. "
                "Copy it again, or repair it with `ffmpeg -i IN -an -c copy OUT`."
            )


def open_files(path: Path) -> FileCamera:
    # Its warnings would bury our messages.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    if any(path.name == name or (path / name).exists() for name in (INDEX_NAME, DESCRIPTION_NAME)):
        return Pictures.of_recording(read_recording(path))
    if not path.is_dir():
        return Pictures(path, [path], [0.0]) if _is_picture(path) else Video(path)
    files = sorted((file for file in path.iterdir() if _is_picture(file)), key=_natural_order)
    if not files:
        raise GazeletError(
            f"{path} holds no pictures ({' '.join(sorted(PICTURE_SUFFIXES))}) and no recording."
        )
    return Pictures(path, files, [index / ASSUMED_FRAME_RATE for index in range(len(files))])


def _read_frame(path: Path, time_s: float, focal_px: float | None) -> Frame:
    try:
        if path.stat().st_size > MAX_PICTURE_BYTES:
            raise GazeletError(f"The file is larger than {MAX_PICTURE_BYTES >> 20} MB. Scale it down.")
        content = np.frombuffer(path.read_bytes(), np.uint8)
        picture = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if content.size else None
        if picture is None:
            raise GazeletError("It is damaged, or not a picture. Replace or remove it.")
        grey = to_frame(cast(Image, picture), round(time_s * 1e9), focal_px)
        return GreyFirstFrame(grey, lambda: np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR))[..., ::-1])
    except OSError as error:
        raise GazeletError(f"Cannot read {path}: {error.strerror}.") from error
    except (GazeletError, cv2.error) as error:
        raise GazeletError(f"Cannot read {path}: {error}") from error


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    """2.jpg comes before 10.jpg."""
    parts = re.split(r"([0-9]+)", path.name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
