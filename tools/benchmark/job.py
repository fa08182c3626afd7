"""What the benchmark was asked to work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.benchmark.footage import Studio

MAIN_METHODS = ("strip", "face")


@dataclass(frozen=True)
class Job:
    studio: Studio
    methods: Sequence[str]
    sizes: Sequence[str]
    recordings: dict[str, tuple[Path, Path]]  # to calibrate and to test on, under strip or face
    empty: Path | None
    peer: Path | None
    landmarker: Path | None
    micropython: Path | None

    def among(self, methods: Sequence[str]) -> list[str]:
        return [method for method in self.methods if method in methods]
