"""Train one general eye network on rendered eyes, and write its weights into the firmware.

Needs `pip install ".[networks]"`. Rendering is done once, into build/, and takes about seven minutes.
"""

import argparse
import base64
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn

from gazelet_firmware.formats.eye_networks import IRIS_COLUMNS, IRIS_ROWS, TEMPLATE_COLUMNS, TEMPLATE_ROWS
from tools.eye_network.examples import film_person
from tools.eye_network.losses import People, anchor_loss, iris_loss
from tools.eye_network.network import ConvNet, quantize

ROOT = Path(__file__).parents[2]
CACHE = ROOT / "build/eye_network"
THOUSANDS, HELD_OUT, BATCH, SEED = 24, 300, 256, 0  # Each person's seed is their number.


class Recipe(NamedTuple):
    shape: tuple[int, int, int]
    convolutions: tuple[tuple[int, int, int], ...]
    dense: int
    loss: Callable[[nn.Module, People, int], tuple[Tensor, Tensor]]
    steps: int


RECIPES = {
    "iris": Recipe((1, IRIS_ROWS, IRIS_COLUMNS), ((4, 2, 24), (3, 2, 48), (3, 1, 48)), 96, iris_loss, 24_000),
    "anchor": Recipe(
        (2, TEMPLATE_ROWS, TEMPLATE_COLUMNS),
        ((4, 2, 24), (3, 2, 32), (3, 1, 32), (2, 2, 64)),
        128,
        anchor_loss,
        50_000,
    ),
}


def load_people() -> People:
    CACHE.mkdir(parents=True, exist_ok=True)
    paths = [CACHE / f"people-{index}.npz" for index in range(THOUSANDS)]
    for index, path in enumerate(track(paths, "Rendering")):
        if not path.exists():
            crops, labels = zip(*map(film_person, range(1000 * index, 1000 * index + 1000)), strict=True)
            np.savez(path, crops=np.array(crops), labels=np.array(labels))
    return People(
        *(
            torch.from_numpy(np.concatenate([np.load(path)[name] for path in paths]))
            for name in People._fields
        )
    )


def fit(recipe: Recipe, people: People, steps: int) -> ConvNet:
    """Muon (Jordan et al. 2024) for the hidden matrices, which needs several times fewer steps than Adam."""
    network = ConvNet(recipe.shape, recipe.convolutions, recipe.dense)
    hidden = [each for each in network.parameters() if each.ndim > 1][1:-1]
    others = [each for each in network.parameters() if all(each is not matrix for matrix in hidden)]
    matrices = [each.detach().view(len(each), -1) for each in hidden]  # These share the weights' memory.
    muon = torch.optim.Muon(matrices, 0.008, weight_decay=0.04, momentum=0.92, ns_steps=4)
    optimisers = muon, torch.optim.AdamW(others, 0.003, fused=True)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda step: min(1, (step + 1) / 100, (1 - step / steps) / 0.8)
        )
        for each in optimisers
    ]
    for _ in track(range(steps), "Training"):
        network.zero_grad()
        recipe.loss(network, people, BATCH)[0].backward()
        for matrix, weights in zip(matrices, hidden, strict=True):
            matrix.grad = weights.grad.reshape(matrix.shape)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
    network.eval()
    return network


def write_weights(name: str, network: ConvNet) -> None:
    text = f'"""Written by `python -m tools.eye_network.train {name}`, with seed {SEED}."""\n\n'
    text += "from binascii import a2b_base64\n"
    for constant, packed in zip(("TABLE", "WEIGHTS"), quantize(network), strict=True):
        lines = "".join(f'    b"{line}"\n' for line in textwrap.wrap(base64.b64encode(packed).decode(), 100))
        text += f"\n{constant} = a2b_base64(\n{lines})\n"
    (ROOT / f"firmware/gazelet_firmware/tracking/eyes/{name}_weights.py").write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    name = parser.parse_args().network
    recipe, people = RECIPES[name], load_people()
    torch.manual_seed(SEED)
    network = fit(recipe, People(*(part[HELD_OUT:] for part in people)), recipe.steps)
    with torch.no_grad():
        errors_mm = recipe.loss(network, People(*(part[:HELD_OUT] for part in people)), 4000)[1]
        write_weights(name, network)
    print("Mean error on held-out rendered people: {:.3f} mm across, {:.3f} mm down.".format(*errors_mm))


if __name__ == "__main__":
    main()
