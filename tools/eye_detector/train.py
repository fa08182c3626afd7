"""Train the eye detector on simulated eyes and write its weights into the firmware. Takes 15 minutes."""

import base64
import math
import textwrap
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from rich.progress import track
from scipy.special import expit

from gazelet.training.quantize import Layer, quantize
from gazelet_firmware.formats.quantized_network import LINEAR, RECTIFIER
from gazelet_firmware.tracking.eyes import detector, detector_weights
from tools.eye_detector import patches
from tools.eye_detector.drawing import Field
from tools.eye_detector.patches import Patches
from tools.eye_network.examples import film_person

DRAWINGS, PEOPLE, CLUTTER, REFLECTIONS = 70_000, 20_000, 1000, 60
HIDDEN, STEPS, BATCH, SEED = (64, 48, 32), 40_000, 768, 0
_LOGITS = [detector.EYE, detector.SHUT, detector.UPRIGHT]
_TOE = 12  # of the firmware's LOG_LUT


def joined(parts: Iterable[Patches]) -> Patches:
    pixels, labels = zip(*parts, strict=True)
    return np.concatenate(pixels), np.concatenate(labels)


def make_examples() -> Patches:
    first, second, third = np.random.default_rng(SEED).spawn(3)
    people = (film_person(seed) for seed in track(range(PEOPLE), "Rendering"))
    rendered = (part for person in people for part in patches.rendered(first, *person))
    return joined([*rendered, *patches.drawn(second, DRAWINGS), *patches.clutter(third, CLUTTER)])


def _batch(
    rng: np.random.Generator, examples: Patches, reflections: Field, noise: Field
) -> tuple[Field, Field, Field]:
    """Normalised as the firmware does it. Each use of a patch has its own glare, exposure and noise."""
    chosen = rng.integers(len(examples[0]), size=BATCH)
    grey, (wanted, counts) = examples[0][chosen].astype(np.float32), np.hsplit(examples[1][chosen], 2)
    veil, glare, exposure, grain = rng.random((4, BATCH, 1), np.float32)
    some = slice(BATCH * 3 // 8)
    mirrored = reflections[rng.integers(len(reflections), size=some.stop)]
    light = grey[some].mean(axis=1, keepdims=True) ** 2 * (
        2 * veil[some] ** 3 + 6 * glare[some] ** 2 * mirrored
    )
    grey[some] = np.sqrt((grey[some] ** 2 + light) / (1 + 2 * veil[some] ** 3))
    grey *= np.exp(1.5 * exposure - 0.9)
    grey += 2.5 * grain**3 * noise[rng.integers(len(noise) - BATCH) :][:BATCH]
    tones = np.log(np.clip(grey, 0, 255) + _TOE)
    tones -= tones.mean(axis=1, keepdims=True)
    floor = 12 * (math.log1p(255 / _TOE) / 255) ** 2
    tones /= np.sqrt(np.einsum("ij,ij->i", tones, tones)[:, None] / tones.shape[1] + floor)
    pictures = np.clip(tones, -4, 4).reshape(BATCH, detector.ROWS, -1)
    pictures[::2] = pictures[::2, :, ::-1]
    wanted[::2, detector.MOVE_X] *= -1
    pictures[::11] = pictures[::11, ::-1]
    wanted[::11, detector.UPRIGHT] = counts[::11, : detector.UPRIGHT] = 0
    counts[::11, detector.UPRIGHT] *= 10  # so that both ways up weigh the same
    return pictures.reshape(BATCH, -1), wanted, counts


def _gradients(
    weights: list[Field], biases: list[Field], inputs: Field, wanted: Field, counts: Field
) -> list[Field]:
    """Of cross-entropy for the logits, and Huber's loss for the distances."""
    values = [inputs]
    for weight, bias in zip(weights[:-1], biases, strict=False):
        values.append(np.maximum(values[-1] @ weight + bias, 0))
    outputs = values[-1] @ weights[-1] + biases[-1]
    errors = [np.clip(outputs - wanted, -0.4, 0.4)]
    errors[0][:, _LOGITS] = 2 * (expit(outputs[:, _LOGITS]) - wanted[:, _LOGITS])
    errors[0] *= counts / BATCH
    for weight, value in zip(weights[:0:-1], values[:0:-1], strict=True):
        errors.insert(0, errors[0] @ weight.T * (value > 0))
    return [v.T @ e for v, e in zip(values, errors, strict=True)] + [e.sum(0) for e in errors]


def _orthogonalised(matrix: Field) -> Field:
    """By Newton-Schulz iteration."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(4):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return np.asarray(matrix)


def fit(examples: Patches) -> list[Layer]:
    """Muon (Jordan et al. 2024) for the hidden layers' weights, and Adam for the rest."""
    rng = np.random.default_rng([SEED, 1])
    sizes = (examples[0].shape[1], *HIDDEN, detector.OUTPUTS)
    reflections, noise = (
        patches.reflections(rng, REFLECTIONS),
        rng.standard_normal((8192, sizes[0]), np.float32),
    )
    shapes = list(zip(sizes, sizes[1:], strict=False))  # noqa: RUF007
    weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
    biases = [np.zeros(units, np.float32) for _, units in shapes]
    moments = [np.zeros((2, *values.shape), np.float32) for values in weights + biases]
    for step in track(range(STEPS), "Training"):
        gradients = _gradients(weights, biases, *_batch(rng, examples, reflections, noise))
        rate = min(1, (step + 1) / 200, (1 - step / STEPS) / 0.8)
        for index, (value, gradient, (mean, square)) in enumerate(
            zip(weights + biases, gradients, moments, strict=True)
        ):
            mean += 0.07 * (gradient - mean)
            if index < len(HIDDEN):
                value -= 0.012 * rate * (_orthogonalised(mean + 0.07 * (gradient - mean)) + 0.015 * value)
            else:
                square += 0.005 * (gradient**2 + 1e-16 - square)
                value -= 2e-3 * rate * mean / np.sqrt(square)
    kinds = [RECTIFIER] * len(HIDDEN) + [LINEAR]
    return [
        Layer(w.astype(float), b.astype(float), k) for w, b, k in zip(weights, biases, kinds, strict=True)
    ]


def write_weights(layers: list[Layer]) -> None:
    network = quantize(layers, patch_inputs=True)
    lines = "".join(f'    b"{line}"\n' for line in textwrap.wrap(base64.b64encode(network).decode(), 100))
    Path(detector_weights.__file__).write_text(
        f'"""Generated by `python -m tools.eye_detector.train`, with seed {SEED}."""\n\n'
        f"from binascii import a2b_base64\n\nWEIGHTS = a2b_base64(\n{lines})\n"
    )


if __name__ == "__main__":
    write_weights(fit(make_examples()))
