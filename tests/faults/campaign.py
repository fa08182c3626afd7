"""What every campaign is given. Each is a module with FULL_COUNT and `run(campaign, count)`."""

import importlib
import io
import random
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from gazelet.cli.main import main

NAMES = (
    "serial",
    "messages",
    "device_writes",
    "host_writes",
    "profiles",
    "bundles",
    "opengaze",
    "frames",
    "soak",
    "days",
)


@dataclass
class Campaign:
    """`folder` is empty at first, and `patch` is undone at the end."""

    chance: random.Random
    folder: Path
    patch: pytest.MonkeyPatch
    counts: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def require(self, fine: object, fault: str, example: object = "") -> None:
        if not fine:
            self.faults[fault] += 1
            self.examples.setdefault(fault, str(example)[:300])

    @contextmanager
    def attempt(
        self, what: str, refusal: type[Exception] | tuple[()] = (), example: object = ""
    ) -> Iterator[None]:
        """Any exception but the refusal is a fault."""
        self.counts[what] += 1
        try:
            yield
        except refusal:
            self.counts[f"{what} refused"] += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}"
            self.require(False, fault, f"{what} {self.counts[what]}: {error} {example}")


def conduct(name: str, count: int | None = None, seed: int = 0) -> Campaign:
    module = importlib.import_module(f"{__package__}.{name}")
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        campaign = Campaign(random.Random(seed), Path(folder).resolve(), patch)
        patch.setenv("GAZELET_HOME", str(campaign.folder / "home"))
        module.run(campaign, count or module.FULL_COUNT)
    return campaign


def command(*words: object) -> str:
    """Runs `gazelet` in this process. Returns its complaint, which is empty if it succeeded."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as complaint:
        try:
            main([str(word) for word in words])
        except SystemExit as stop:
            if stop.code:
                return complaint.getvalue().strip()
    return ""
