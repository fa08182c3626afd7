"""Training's floating point takes minutes under emulation, so the guest has it done outside.

The samples go out through the shared folder, and the real `train` answers.
"""

import json
import time
from dataclasses import asdict
from pathlib import Path

from gazelet.screen import Screen
from gazelet.training.samples import SampleSet, Training, TrainingSample


def train(sample_set, eyes):
    """Stands in for gazelet.training.train in the guest."""
    out = Path("/run/out")
    _write(out / "samples.json", asdict(sample_set))
    while not (out / "training.json").exists():
        time.sleep(0.5)
    training = json.loads((out / "training.json").read_text())
    return Training(**training | {"model": bytes.fromhex(training["model"])})


def serve(out, stopped):
    from gazelet.training.train import train

    while not (out / "samples.json").exists():
        if stopped.wait(0.2):
            return
    given = json.loads((out / "samples.json").read_text())
    samples = [each | {"observation": bytes.fromhex(each["observation"])} for each in given["samples"]]
    given |= {"screen": Screen(**given["screen"]), "samples": tuple(TrainingSample(**s) for s in samples)}
    answer = {}  # which fails in the guest, so that it does not wait for ever
    try:
        answer = asdict(train(SampleSet(**given)))
    finally:
        _write(out / "training.json", answer)


def _write(path, document):
    path.with_suffix(".part").write_text(json.dumps(document, default=bytes.hex))
    path.with_suffix(".part").replace(path)
