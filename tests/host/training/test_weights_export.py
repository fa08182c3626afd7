"""Exported weights, read by programs that share no code with the firmware."""

import json
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile
from gazelet.training.quantize import Layer, quantize
from gazelet.training.weights_export import export_weights
from gazelet_firmware.formats import parameters
from gazelet_firmware.formats.method_table import METHODS
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.quantized_network import RECTIFIER, SIGMOID
from gazelet_firmware.tracking.gaze.output_network import GazeNetwork
from support.fixture_gaze import FOLDERS
from support.tools import require

PAGE = Path(__file__).parents[3] / "docs/reference/model.md"
PROGRAM = """
#include <stdio.h>
#include <string.h>
#include "weights.h"

int main(void)
{
    double inputs[GAZELET_INPUTS];
    int16_t quantized[GAZELET_INPUTS];
    int32_t outputs[GAZELET_OUTPUTS];
    for (int test = 0; test < GAZELET_TESTS; test++) {
        gazelet_quantize(gazelet_test_inputs[test], quantized);
        gazelet_forward(quantized, outputs);
        if (memcmp(quantized, gazelet_test_quantized[test], sizeof quantized)
            || memcmp(outputs, gazelet_test_outputs[test], sizeof outputs))
            return 1;
    }
    while (fread(inputs, sizeof inputs, 1, stdin)) {
        gazelet_quantize(inputs, quantized);
        gazelet_forward(quantized, outputs);
        printf("%.17g %.17g\\n", gazelet_output(outputs, 0), gazelet_output(outputs, 1));
    }
}
"""


def model_of(method, folder=FOLDERS[-1]):
    return Model.from_bytes(load_profile(folder / f"{method}.gazelet").model)


def run_in_c(folder, model, inputs=b"", language="c"):
    (folder / "weights.h").write_bytes(export_weights(model, "c"))
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-ffp-contract=off", "-ftrapv"]
    command = [require("gcc"), "-x", language, *strict, "-I", folder, "-o", folder / "program", "-"]
    subprocess.run(command, input=PROGRAM.encode(), check=True)
    printed = subprocess.check_output([folder / "program"], input=inputs)
    return [tuple(map(float, line.split())) for line in printed.splitlines()]


@pytest.mark.parametrize("method", METHODS)
def test_the_header_compiles_and_passes_its_test_vectors(tmp_path, method):
    assert run_in_c(tmp_path, model_of(method), language="c++" if method == "face" else "c") == []


@pytest.mark.parametrize("hidden", [(), (SIGMOID,), (RECTIFIER, SIGMOID)], ids=["trained", "sigmoid", "deep"])
def test_c_gives_the_firmwares_gaze_bit_for_bit(tmp_path, hidden):
    model, random = model_of("strip-classic"), np.random.default_rng(1)
    if hidden:
        widths = [12, *(25 for _ in hidden), 2]
        layers = [
            Layer(random.normal(0, 1, shape), random.normal(0, 1, shape[1]), activation)
            for *shape, activation in zip(widths, widths[1:], (*hidden, 0), strict=False)
        ]
        model.networks[0] = quantize(layers, patch_inputs=False)
    model.params[parameters.OFFSET_X] = 7.5
    means, scales = np.reshape(model.params[parameters.INPUT_MEANS : parameters.VERSION_1_SIZE], (2, -1))
    inputs = means + random.normal(0, 2, (2000, 12)) / scales
    assert run_in_c(tmp_path, model, inputs.tobytes()) == list(map(GazeNetwork(model).gaze, inputs))


def forward_as_the_page_says(weights, inputs):
    values = np.clip((inputs - weights["input_means"]) * weights["input_scales"], -4, 4)
    values, table = np.floor(4096 * values + 0.5).astype(int), np.array(weights["sigmoid_table"], int)
    for layer in range(weights["layer_count"]):
        sums = values @ np.transpose(weights[f"weights_{layer}"]) >> weights[f"shifts_{layer}"]
        sums = np.clip(sums + weights[f"biases_{layer}"], 1 - 2**28, 2**28 - 1)
        if weights[f"activation_{layer}"] == 1:
            i, f = np.divmod(np.clip(sums, -(2**19), 2**19 - 1) + 2**19, 1024)
            values = ((1024 * table[i] + (table[i + 1] - table[i]) * f + 1024) >> 11) - 16384
    return sums


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["json", "npz"])
def test_the_command_writes_all_that_a_reader_needs(run, tmp_path, method, kind):
    run("profiles", "import", FOLDERS[0] / f"{method}.gazelet", "--name", "ada")
    out = tmp_path / "weights"
    for _ in range(2):  # It replaces its own output.
        assert not run("profiles", "weights", "ada", "--format", kind, "--out", out).code
    weights = json.loads(out.read_text()) if kind == "json" else dict(np.load(out))
    assert len(set(weights["input_names"])) == len(weights["input_means"])
    outputs = forward_as_the_page_says(weights, np.array(weights["test_inputs"]))
    assert outputs.tolist() == np.asarray(weights["test_outputs"]).tolist()
    assert len(np.unique(outputs, axis=0)) > 4


def test_the_files_ending_chooses_the_format_and_other_files_are_kept(run, tmp_path):
    run("profiles", "import", FOLDERS[0] / "strip.gazelet", "--name", "ada")
    out = tmp_path / "mine.h"
    out.write_text("int mine;")
    assert "--force" in run("profiles", "weights", "ada", "--out", out).err
    for force in (["--force"], []):
        assert not run("profiles", "weights", "ada", "--out", out, *force).code
    assert "gazelet_forward" in out.read_text()
    assert not run("profiles", "weights", profile_store.path_of("ada"), "--out", out).code
    assert "--format" in run("profiles", "weights", "ada", "--out", tmp_path / "weights.txt").err
    own = profile_store.path_of("ada")
    assert "also the input" in run("profiles", "weights", "ada", "--format", "c", "--out", own, "--force").err


def test_a_model_is_read_with_the_pages_table_of_parts():
    model = model_of("strip")
    packed, at, numbers = model.to_bytes(), 16, {}
    rows = [line.split("|")[1:-1] for line in PAGE.read_text().splitlines()]
    for name, count, spans, _ in (
        row for row in rows if row and row[0].strip(" `").encode() in dict(parameters.PARTS)
    ):
        ends = [[int(end) for end in span.split("-")] for span in spans.split(",")]
        indices = [index for span in ends for index in range(span[0], span[-1] + 1)]
        assert struct.unpack_from("<4sII", packed, at) == (name.strip(" `").encode(), 1, 8 * int(count))
        numbers |= zip(indices, struct.unpack_from(f"<{int(count)}d", packed, at + 12), strict=True)
        at += 8
        for _ in range(1 + {"APPE": 1 + packed[7], "NETW": 1}.get(name.strip(" `"), 0)):
            at += 4 + int.from_bytes(packed[at : at + 4], "little")
    assert numbers == dict(enumerate(model.params))
    assert packed[at:] == struct.pack("<I", zlib.crc32(packed[:at]))
