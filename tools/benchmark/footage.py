"""What each method is timed on: a profile, a film of its user and scenes without one."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import cv2
import numpy as np

from gazelet import GazeletError
from gazelet.records.frames import Image
from gazelet.sources.files import PICTURE_SUFFIXES
from gazelet.storage.recording import read_recording
from tools.benchmark.filming import Shoot
from tools.benchmark.processes import GAZELET, run

Item = TypeVar("Item")

SIZES = ("640x480", "1280x720", "1920x1080")
MAX_FILM_FRAMES = 150
WORKERS = 2


class Footage(NamedTuple):
    method: str
    title: str
    calibration: Path
    profile: Path
    film: list[Path]
    empty: list[Path]
    focal_px: float | None
    frame_rate: float


class Order(NamedTuple):
    method: str
    size: str = SIZES[0]
    small_eyes: bool = False


class Studio:
    """Makes each profile once in `folder`, and each recording that `archive` lacks."""

    def __init__(self, folder: Path, archive: Path, seed: int) -> None:
        self.folder, self._archive, self.seed = folder, archive, seed
        self._made: dict[Order, Footage] = {}

    def simulated(self, orders: Iterable[Order]) -> list[Footage]:
        shoots = {
            order: Shoot.suiting(order.method, order.size, self.seed, small_eyes=order.small_eyes)
            for order in orders
        }
        places = {shoot: self._archive / shoot.name for shoot in shoots.values()}
        lacking = {shoot: folder for shoot, folder in places.items() if not folder.exists()}
        self._archive.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(WORKERS, get_context("spawn")) as processes:
            list(processes.map(Shoot.make, lacking, lacking.values()))

        def learn(order: Order) -> Footage:
            folder = places[shoots[order]]
            title = order.size + ", wide lens" * order.small_eyes
            pictures = sorted((folder / "empty").iterdir())
            return self._learn(order.method, title, folder / "calibration", folder / "test", pictures)

        untrained = [order for order in shoots if order not in self._made]
        with ThreadPoolExecutor(WORKERS) as threads:
            self._made |= zip(untrained, threads.map(learn, untrained), strict=True)
        return [self._made[order] for order in shoots]

    def recorded(self, method: str, calibration: Path, test: Path, empty: Path | None) -> Footage:
        """Pictures in `empty` are scaled to the recording's size."""
        height, width = read_picture(read_recording(test).rows[0].file).shape[:2]
        size = f"{width}x{height}"
        scaled = self.folder / f"empty-{size}"
        if empty and not scaled.exists():
            scaled.mkdir()
            for index, path in enumerate(_pictures_under(empty)):
                picture = cv2.resize(read_picture(path), (width, height), interpolation=cv2.INTER_AREA)
                cv2.imwrite(str(scaled / f"{index:06}.bmp"), picture[..., ::-1])
        return self._learn(method, f"{size}, recorded", calibration, test, sorted(scaled.glob("*")))

    def _learn(self, method: str, title: str, calibration: Path, test: Path, empty: list[Path]) -> Footage:
        profile = self.folder / f"{method} {title}.gazelet"
        run(*GAZELET, "train", calibration, "--method", method, "--out", profile)
        shown = read_recording(test)
        film = [row.file for row in shown.rows[:MAX_FILM_FRAMES]]
        frame_rate = 1 / float(np.median(np.diff([row.time_s for row in shown.rows])))
        return Footage(method, title, calibration, profile, film, empty, shown.focal_px, frame_rate)


def to_and_fro(items: Sequence[Item]) -> Iterator[Item]:
    """For ever, and so that the head never jumps."""
    return cycle([*items, *items[-2:0:-1]])


def read_picture(path: Path, colour: str = "RGB") -> Image:
    picture = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if picture is None:
        raise GazeletError(f"{path} is not a picture.")
    return cast(Image, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB if colour == "RGB" else cv2.COLOR_BGR2GRAY))


def _pictures_under(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    if not files:
        raise GazeletError(f"{folder} holds no pictures.")
    return files
