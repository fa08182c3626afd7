"""Train the eye detector on drawings and write its weights into the firmware. Takes about ten minutes."""

import base64
import textwrap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.progress import track
from scipy.special import expit

from gazelet.records.frames import to_frame
from gazelet.training.arrays import Reals
from gazelet.training.quantize import Layer, quantize
from gazelet_firmware.formats.quantized_network import LINEAR, PATCH_BITS, RECTIFIER, ZERO16
from gazelet_firmware.imaging.patch import LOG_LUT, Patch
from gazelet_firmware.kernels.inference import normalise
from gazelet_firmware.tracking.eyes import detector, detector_weights
from gazelet_firmware.tracking.eyes.proposals import Proposals
from tools.eye_detector import drawing

DRAWINGS, PATCHES_EACH, STEPS, BATCH = 150_000, 10, 100_000, 512
HIDDEN, SEED = (40, 32), 0
_MIDDLE = np.array([drawing.COLUMNS - 1, drawing.ROWS - 1]) / 2


def labels_of(sketch: drawing.Drawing, place: Reals) -> list[float]:
    """The wanted outputs, then how much each counts. Borderline cases count for nothing."""
    move = sketch.iris - place
    reach, aside, below = float(np.hypot(*move)), abs(place[0] - _MIDDLE[0]), abs(move[1])
    is_open, is_shut = sketch.openness > 0.27, not sketch.covered and sketch.openness < 0.15
    on_iris, on_lids = is_open and reach < 3.5, is_shut and aside < 9 and below < 4
    no_iris = sketch.covered or is_shut or reach > 5.5
    no_lids = sketch.covered or is_open or aside > 14 or below > 7
    near = is_open and reach < 5
    wanted = [*move, on_iris, on_lids, *sketch.lids]
    return [*wanted, near, near, on_iris or no_iris, on_lids or no_lids, near / 4, near / 4]


def make_examples(rng: np.random.Generator) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
    """Patches near the iris and at the firmware's own proposals, cut by the firmware's own kernels."""
    patch, proposals = Patch(detector.COLUMNS, detector.ROWS, LOG_LUT), Proposals(44, 38)
    inputs = np.empty((DRAWINGS * PATCHES_EACH, len(patch.pixels)), np.uint16)
    labels = np.empty((len(inputs), 2 * detector.OUTPUTS), np.float32)
    for first in track(range(0, len(inputs), PATCHES_EACH), "Drawing"):
        sketch = drawing.draw(rng)
        frame = to_frame(sketch.grey, 0)
        proposals.survey(frame, _MIDDLE[0], _MIDDLE[1], 1.0, 0.0)
        for index in range(first, first + PATCHES_EACH):
            proposed = proposals.take() if index % 2 else None
            spread = np.array([1.8, 1.4]) * (0.35 if proposed or index % 10 == 0 else 1)
            place = (proposed or sketch.iris) + spread * rng.standard_normal(2)
            turn = rng.normal(0, 0.04)
            patch.cut(frame, place[0], place[1], np.cos(turn), np.sin(turn))
            normalise(patch.pixels, len(patch.pixels), inputs[index])
            labels[index] = labels_of(sketch, place)
    return inputs, labels


def fit(inputs: NDArray[np.uint16], labels: NDArray[np.float32], rng: np.random.Generator) -> list[Layer]:
    """Adam with weight decay; cross-entropy for the logit, Huber's loss for the distances."""
    sizes = (inputs.shape[1], *HIDDEN, detector.OUTPUTS)
    shapes = list(zip(sizes, sizes[1:], strict=False))  # noqa: RUF007
    weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
    biases = [np.zeros(units, np.float32) for _, units in shapes]
    moments = [np.zeros((2, *values.shape), np.float32) for values in weights + biases]
    logit = slice(detector.OPEN, detector.SHUT + 1)
    for step in track(range(STEPS), "Training"):
        chosen = rng.integers(len(inputs), size=BATCH)
        patches = (inputs[chosen].astype(np.float32) - ZERO16) / 2**PATCH_BITS
        wanted, counts = np.hsplit(labels[chosen], 2)
        if step % 2:
            patches = patches.reshape(BATCH, detector.ROWS, -1)[..., ::-1].reshape(BATCH, -1)
            wanted[:, detector.MOVE_X] *= -1
        values = [patches]
        for weight, bias in zip(weights[:-1], biases, strict=False):
            values.append(np.maximum(values[-1] @ weight + bias, 0))
        outputs = values[-1] @ weights[-1] + biases[-1]
        errors = [np.clip(outputs - wanted, -0.5, 0.5)]
        errors[0][:, logit] = expit(outputs[:, logit]) - wanted[:, logit]
        errors[0] *= counts / BATCH
        for weight, value in zip(weights[:0:-1], values[:0:-1], strict=True):
            errors.insert(0, errors[0] @ weight.T * (value > 0))
        gradients = [v.T @ e for v, e in zip(values, errors, strict=True)] + [e.sum(0) for e in errors]
        rate = 2e-3 * min(1, (step + 1) / 500) * (1 - step / STEPS)
        for value, gradient, (mean, square) in zip(weights + biases, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.005 * (gradient**2 + 1e-16 - square)
            value -= rate * (mean / np.sqrt(square) + 0.04 * value)
    kinds = [RECTIFIER] * len(HIDDEN) + [LINEAR]
    return [
        Layer(w.astype(float), b.astype(float), k) for w, b, k in zip(weights, biases, kinds, strict=True)
    ]


def main() -> None:
    rng = np.random.default_rng(SEED)
    network = quantize(fit(*make_examples(rng), rng), patch_inputs=True)
    lines = "".join(f'    b"{line}"\n' for line in textwrap.wrap(base64.b64encode(network).decode(), 100))
    Path(detector_weights.__file__).write_text(
        f'"""Generated by `python -m tools.eye_detector.train`, with seed {SEED}."""\n\n'
        f"from binascii import a2b_base64\n\nWEIGHTS = a2b_base64(\n{lines})\n"
    )


if __name__ == "__main__":
    main()
