"""A model's gaze network as JSON, NumPy arrays or a C header. docs/reference/model.md names the fields."""

import io
import json
import textwrap
from array import array
from collections.abc import Iterator
from importlib.resources import files
from itertools import product
from string import Template
from typing import Any, Literal

import numpy as np

from gazelet_firmware.formats import parameters
from gazelet_firmware.formats.method_table import METHOD_TABLE
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.quantized_network import (
    INPUT_BITS,
    LAYER_WORDS,
    MAX_WIDTH,
    OUTPUT_BITS,
    SIGMOID_TABLE,
    UNIT_WORDS,
    VALUE_LIMIT,
    ZERO16,
)
from gazelet_firmware.kernels.buffers import ZERO32, words
from gazelet_firmware.kernels.inference import run_network

VERSION = 1
WeightsFormat = Literal["json", "npz", "c"]
FORMAT_OF_SUFFIX: dict[str, WeightsFormat] = {".json": "json", ".npz": "npz", ".h": "c"}
Fields = dict[str, Any]

# Standard deviations of the test vectors' scaled inputs. The last ones reach the clipping.
_TEST_SPREADS = (0.0, 0.3, 0.3, 0.7, 0.7, 1.5, 3.0, 10.0)
_HEAD = ("head_x_mm", "head_y_mm", "head_z_mm", "head_yaw_rad", "head_pitch_rad", "head_roll_sine")
_PAPER_EYES = tuple(
    map("_".join, product(("left", "right"), ("pupil_x", "pupil_y", "upper_lid", "lower_lid")))
)


def export_weights(model: Model, file_format: WeightsFormat) -> bytes:
    fields = _fields(model)
    if file_format == "c":
        return _header(model, fields).encode()
    if file_format == "json":
        lines = (
            f"{json.dumps(name)}: {json.dumps(np.asarray(each).tolist())}" for name, each in fields.items()
        )
        return ("{" + ",\n".join(lines) + "}\n").encode()
    archive = io.BytesIO()
    np.savez(archive, **fields)
    return archive.getvalue()


def _fields(model: Model) -> Fields:
    fields = {
        "gazelet_weights_version": VERSION,
        "method": model.method,
        "screen_px": [model.screen_width_px, model.screen_height_px],
    }
    fields |= _scaling(model)
    fields |= {"sigmoid_table": np.array(SIGMOID_TABLE), "layer_count": model.networks[0][0]}
    for index, layer in enumerate(_layers(model.networks[0])):
        fields |= {f"{name}_{index}": value for name, value in layer.items()}
    return fields | _test_vectors(model, fields["input_means"], fields["input_scales"])


def _scaling(model: Model) -> Fields:
    method, params = METHOD_TABLE[model.method], np.array(model.params)
    if method.baseline and not method.wears_strip:
        from gazelet_firmware.tracking.baselines.face_paper.patches import COLUMNS, INTENSITY_UNIT, ROWS

        pixels = product(("left", "right"), range(ROWS), range(COLUMNS))
        names = [f"{eye}_row{row}_column{column}" for eye, row, column in pixels]
        return {
            "input_names": names,
            "input_means": np.full(len(names), 128.0),
            "input_scales": np.full(len(names), 1 / INTENSITY_UNIT),
            "output_scale": 2.0**-OUTPUT_BITS,
            "output_offsets": np.zeros(method.network_shapes[0][1]),
        }
    screen_px = np.array([model.screen_width_px, model.screen_height_px])
    return {
        "input_names": _input_names(model),
        "input_means": params[parameters.INPUT_MEANS :][: parameters.INPUTS],
        "input_scales": params[parameters.INPUT_SCALES :][: parameters.INPUTS],
        "output_scale": screen_px.max() / 2 / 2**OUTPUT_BITS,
        "output_offsets": screen_px / 2 + params[[parameters.OFFSET_X, parameters.OFFSET_Y]],
    }


def _input_names(model: Model) -> list[str]:
    if METHOD_TABLE[model.method].baseline and model.params[parameters.REMEASURED]:
        return ["strip_x_mm", "strip_y_mm", "mm_per_px", "roll_sine", *_PAPER_EYES]
    if METHOD_TABLE[model.method].baseline:
        return ["strip_x_px", "strip_y_px", "span_x_px", "span_y_px", *(f"{name}_px" for name in _PAPER_EYES)]
    second = ("upper_lid_mm", "lower_lid_mm") if model.templates else ("correction_x_px", "correction_y_px")
    return ["model_gaze_x_px", "model_gaze_y_px", *second, "eye_turn_x_sine", "eye_turn_y_sine", *_HEAD]


def _layers(network: "array[int]") -> Iterator[Fields]:
    at = 1
    for _ in range(network[0]):
        width, count, activation = network[at : at + LAYER_WORDS]
        at += LAYER_WORDS
        units = np.array(network[at:][: count * (UNIT_WORDS + width)], np.int32).reshape(count, -1)
        at += units.size
        shifts, highs, lows = units[:, :UNIT_WORDS].T
        yield {
            "weights": (units[:, UNIT_WORDS:] - ZERO16).astype(np.int16),
            "shifts": shifts.astype(np.uint8),
            "biases": (highs - ZERO16) * 4096 + lows,
            "activation": activation,
        }


def _test_vectors(model: Model, means: Any, scales: Any) -> Fields:
    """Made-up inputs, so that the file tells nothing of where anyone looked, and the firmware's outputs."""
    scaled = np.random.default_rng(0).normal(0, _TEST_SPREADS, (len(means), len(_TEST_SPREADS))).T
    inputs = means + scaled / np.where(scales == 0, 1, scales)
    values = np.clip((inputs - means) * scales * 2**INPUT_BITS, -VALUE_LIMIT, VALUE_LIMIT)
    stored = (values + ZERO16 + 0.5).astype(np.int32)
    outputs, buffer, sums = [], np.zeros(MAX_WIDTH, np.uint16), words(MAX_WIDTH)
    for row in stored:
        buffer[: len(row)] = row
        run_network(model.networks[0], buffer, SIGMOID_TABLE, sums)
        outputs.append(sums[: METHOD_TABLE[model.method].network_shapes[0][1]])
    return {
        "test_inputs": inputs,
        "test_quantized": (stored - ZERO16).astype(np.int16),
        "test_outputs": np.array(outputs, np.int32) - ZERO32,
    }


def _header(model: Model, fields: Fields) -> str:
    layers = list(_layers(model.networks[0]))
    shapes = [layer["weights"].shape for layer in layers]
    tables = {name: _initialiser(value) for name, value in fields.items()}
    for name in ("weights", "shifts", "biases"):
        tables[name] = _initialiser(np.concatenate([layer[name].ravel() for layer in layers]))
    return Template(files(__package__).joinpath("weights.h.in").read_text()).substitute(
        tables,
        input_count=shapes[0][1],
        output_count=shapes[-1][0],
        widest=np.max(shapes),
        test_count=len(_TEST_SPREADS),
        units=_initialiser([count for count, _ in shapes]),
        activations=_initialiser([layer["activation"] for layer in layers]),
    )


def _initialiser(value: Any) -> str:
    """JSON's numbers and strings are also C's."""
    text = json.dumps(np.asarray(value).tolist()).replace("[", "{").replace("]", "}")
    return "\n    ".join(textwrap.wrap(text, 100, break_on_hyphens=False))
