"""Videos, recordings and folders of pictures, in lock-step so that no frame is dropped."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from decimal import Decimal
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from gazelet.errors import GazeletError
from gazelet.files.pictures import decode, open_picture, read_picture
from gazelet.records.frames import GreyFirstFrame, to_frame
from gazelet.storage.recording import Recording, is_recording, read_recording
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.imaging.frame import Frame

PAGED_SUFFIXES = {".tif", ".tiff", ".gif", ".webp", ".avif"}
PICTURE_SUFFIXES = PAGED_SUFFIXES | {".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".bmp", ".tga"}
# The last four cannot be read, and are listed so that they are refused and not skipped.
PICTURE_SUFFIXES |= {".pbm", ".pgm", ".ppm", ".pnm", ".heic", ".heif", ".jxl", ".exr"}
INTEGER = r"([0-9]+)"
DECIMAL = r"((?<![0-9]\.)[0-9]+\.[0-9]+(?!\.?[0-9])|[0-9]+)"
ASSUMED_FRAME_RATE = 30.0
# Deep prefetch keeps the decoder threads awake: waking one costs a tenth of a small picture.
FEWEST_AHEAD, MOST_AHEAD, PIXELS_AHEAD = 4, 16, 2**23

Job = Callable[[], Frame | None]


class FileCamera(Camera):
    """Decodes a few frames ahead in other threads."""

    live = False

    def __init__(self, path: Path, frame_count: int, jobs: Iterator[Job], thread_count: int) -> None:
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
    """`files` holds each frame's file."""

    def __init__(self, path: Path, files: Sequence[Path], jobs: Iterator[Job], thread_count: int = 2) -> None:
        self.files = files
        super().__init__(path, len(files), jobs, thread_count)

    def read(self, timeout_s: float) -> Frame | None:
        if frame := super().read(timeout_s):
            fitting = PIXELS_AHEAD // (frame.width * frame.height)
            self._ahead_count = min(max(fitting, FEWEST_AHEAD), MOST_AHEAD)
        return frame

    @classmethod
    def of_recording(cls, recording: Recording) -> "Pictures":
        if recording.method:
            raise GazeletError(
                f"{recording.folder} holds eye measurements and no pictures. "
                "Use it with train or evaluate, or record again with --pictures."
            )
        jobs = (partial(_read_frame, row.file, row.time_s, recording.focal_px) for row in recording.rows)
        camera = cls(recording.folder, [row.file for row in recording.rows], jobs)
        camera._facts["lens_known"] = bool(recording.focal_px)
        return camera

    @classmethod
    def of_files(cls, path: Path, files: Sequence[Path]) -> "Pictures":
        frame_files: list[Path] = []
        jobs: list[Job] = []
        for file in files:
            count = _count_pages(file)
            times_s = [(len(jobs) + page) / ASSUMED_FRAME_RATE for page in range(count)]
            read = partial(next, _read_pages(file, times_s)) if count > 1 else None
            jobs += [read or partial(_read_frame, file, times_s[0], None)] * count
            frame_files += [file] * count
        # A file's pages can only be read in order.
        return cls(path, frame_files, iter(jobs), 2 if len(jobs) == len(files) else 1)


class Video(FileCamera):
    def __init__(self, path: Path) -> None:
        from gazelet.sources.video import count_frames, read_video  # loads FFmpeg

        self._frames = read_video(path, ASSUMED_FRAME_RATE)
        super().__init__(path, count_frames(path), repeat(partial(next, self._frames, None)), thread_count=1)

    def close(self) -> None:
        super().close()
        self._frames.close()


def open_files(path: Path) -> FileCamera:
    if is_recording(path):
        return Pictures.of_recording(read_recording(path))
    if not path.is_dir():
        return Pictures.of_files(path, [path]) if _is_picture(path) else Video(path)
    if not (files := sorted(filter(_is_picture, path.iterdir()))):
        raise GazeletError(f"{path} holds no pictures, such as JPEG or PNG files, and no recording.")
    return Pictures.of_files(path, _in_natural_order(files))


def _read_frame(path: Path, time_s: float, focal_px: float | None) -> Frame:
    grey = to_frame(read_picture(path), round(time_s * 1e9), focal_px)
    return GreyFirstFrame(grey, partial(read_picture, path, colour=True))


def _count_pages(path: Path) -> int:
    if path.suffix.lower() not in PAGED_SUFFIXES:
        return 1
    with open_picture(path) as image:
        return int(getattr(image, "n_frames", 1))


def _read_pages(path: Path, times_s: Sequence[float]) -> Iterator[Frame]:
    with open_picture(path) as image:
        for page, time_s in enumerate(times_s):
            image.seek(page)
            frame = to_frame(decode(image, colour=image.mode != "L"), round(time_s * 1e9))
            if page + 1 == len(times_s):
                break  # so that the file is closed: nobody asks for a page after the last
            yield frame
    yield frame


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")


def _in_natural_order(files: list[Path]) -> list[Path]:
    """2 comes before 10, and 0.25 before 0.5. Where both 1.1 and 1.10 occur, they are counters."""
    decimal, integer = ({file: _sort_key(file, number) for file in files} for number in (DECIMAL, INTEGER))
    keys = decimal if len(set(decimal.values())) == len({file.stem.lower() for file in files}) else integer
    return sorted(files, key=keys.__getitem__)


def _sort_key(path: Path, number: str) -> tuple[str | Decimal, ...]:
    parts = re.split(number, path.stem.lower())
    return tuple(Decimal(part) if index % 2 else part for index, part in enumerate(parts))
