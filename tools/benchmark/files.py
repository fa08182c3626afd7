"""`gazelet features` and `gazelet track` on files, beside decoding those files and doing nothing else."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cv2

from gazelet import GazeletError
from gazelet.storage.recording import RecordingWriter, read_recording
from tools.benchmark.footage import Footage, Order, read_picture, to_and_fro
from tools.benchmark.job import Job
from tools.benchmark.processes import GAZELET, Cost, cost_of, python
from tools.benchmark.tables import figure, print_table

COUNTS = (800, 8000)


def write_sources(footage: Footage, folder: Path, count: int) -> dict[str, Path]:
    writer = RecordingWriter(folder, read_recording(footage.calibration).screen, None)
    for index, content in enumerate(islice(to_and_fro([file.read_bytes() for file in footage.film]), count)):
        writer.add(content, index / footage.frame_rate, None, footage.focal_px)
    pictures = [read_picture(file)[..., ::-1].copy() for file in footage.film]
    path, codec = folder.with_suffix(".mp4"), cv2.VideoWriter.fourcc(*"mp4v")
    video = cv2.VideoWriter(str(path), codec, footage.frame_rate, pictures[0].shape[1::-1])
    for picture in islice(to_and_fro(pictures), count):
        video.write(picture)
    video.release()
    return {"Recording": folder, "Picture folder": folder / "frames", "MPEG-4 video": path}


def further(costs: Sequence[Cost]) -> tuple[float, float]:
    """Seconds and CPU seconds for each further frame, which leaves out the start."""
    (short, long), count = costs, COUNTS[1] - COUNTS[0]
    return (long.seconds - short.seconds) / count, (long.cpu_s - short.cpu_s) / count


def row_of(kind: str, work: str, costs: Sequence[Cost], decoding: Sequence[Cost]) -> list[str]:
    seconds, cpu_s = further(costs)
    times = " and ".join(f"{cost.seconds:.1f}" for cost in costs)
    peaks = " and ".join(f"{cost.peak_mb:.0f}" for cost in costs)
    busy, decoding_share = f"{cpu_s / seconds:.1f}", f"{further(decoding)[1] / cpu_s:.0%}"
    return [kind, work, times, peaks, figure(1000 * seconds), busy, decoding_share]


def rows_of(footage: Footage, folder: Path) -> Iterator[list[str]]:
    sources = [write_sources(footage, folder / f"frames-{count}", count) for count in COUNTS]
    out = folder / "rows.csv"
    commands = {
        "features": ("features", "--method", footage.method, "--force", "--out", out),
        "track": ("track", "--profile", footage.profile, "--force", "--out", out, "--source"),
    }
    for kind in sources[0]:
        decoding = [cost_of(*python("decode", each[kind])) for each in sources]
        yield row_of(kind, "Decoding alone", decoding, decoding)
        for name, words in commands.items():
            costs = [cost_of(*GAZELET, *words, each[kind]) for each in sources]
            if (count := len(out.read_text().splitlines()) - 1) != COUNTS[1]:
                raise GazeletError(f"`gazelet {name}` wrote {count} rows for {COUNTS[1]} frames.")
            yield row_of(kind, f"`{name}`", costs, decoding)


def measure(job: Job) -> None:
    (footage,) = job.studio.simulated([Order(job.methods[0])])
    headings = [
        "Source",
        "Work",
        "s",
        "Peak MB",
        "Each further frame, ms",
        "Cores busy",
        "CPU spent decoding",
    ]
    title = f"Files of {COUNTS[0]:,} and {COUNTS[1]:,} frames, {footage.title}, with `{footage.method}`"
    print_table(title, headings, rows_of(footage, job.studio.folder), labels=2)
