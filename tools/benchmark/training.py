"""The time and memory that training takes as samples grow in number."""

from collections.abc import Iterator

from gazelet.storage.recording import read_recording
from tools.benchmark.footage import Order
from tools.benchmark.job import MAIN_METHODS, Job
from tools.benchmark.processes import GAZELET, cost_of, python
from tools.benchmark.tables import print_table

COUNTS = (2_000, 6_000, 20_000)


def row_of(method: str, work: str, count: int, seconds: float, peak_mb: float) -> list[str]:
    return [
        f"`{method}`",
        work,
        f"{count:,}",
        f"{seconds:.1f}",
        f"{1000 * seconds / count:.2f}",
        f"{peak_mb:.0f}",
    ]


def rows_of(job: Job) -> Iterator[list[str]]:
    for footage in job.studio.simulated(map(Order, job.among(MAIN_METHODS))):
        method, out = footage.method, job.studio.folder / "trained.gazelet"
        cost = cost_of(*GAZELET, "train", footage.calibration, "--method", method, "--out", out)
        frame_count = len(read_recording(footage.calibration).rows)
        yield row_of(method, "`gazelet train` on pictures", frame_count, cost.seconds, cost.peak_mb)
        for count in COUNTS:
            cost = cost_of(*python("learn", footage.calibration, method, count), OPENBLAS_NUM_THREADS="1")
            yield row_of(method, "The fit alone", count, float(cost.printed), cost.peak_mb)


def measure(job: Job) -> None:
    print_table(
        "Training", ["Method", "Work", "Samples", "s", "ms a sample", "Peak MB"], rows_of(job), labels=2
    )
