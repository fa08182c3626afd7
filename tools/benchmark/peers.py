"""Other trackers, each in a process of its own environment."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gazelet import GazeletError
from tools.benchmark.processes import PROGRAMS

Timing = tuple[float, bool]  # seconds, and whether a user was found


class Peer:
    def __init__(self, name: str, process: "subprocess.Popen[str]", log: IO[str]) -> None:
        self.name = name
        self._process, self._log = process, log

    def load(self, scene: str, files: Sequence[Path]) -> None:
        self._ask({"scene": scene, "files": list(map(str, files))})

    def run(self, indices: Sequence[int]) -> list[Timing]:
        return self._ask(indices)

    def _ask(self, request: object) -> list[Timing]:
        try:
            print(json.dumps(request), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline() if self._process.stdout else "")
        except (json.JSONDecodeError, BrokenPipeError) as error:
            self._log.seek(0)
            raise GazeletError(
                f"{self._log.read()}\n{self.name} stopped. See --help to install it."
            ) from error
        return [(seconds, found) for seconds, found in answer]


@contextmanager
def start_peer(python: Path, landmarker: Path | None = None) -> Iterator[Peer]:
    """FaceMesh, or EyeTrax where its model is given."""
    words = [python, PROGRAMS / "peer.py", *([landmarker] if landmarker else [])]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        yield Peer("EyeTrax" if landmarker else "FaceMesh", process, log)
