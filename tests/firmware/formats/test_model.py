"""Damaged models, and wrong ones whose checksum is right."""

import math
import struct
from array import array
from binascii import crc32

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet_firmware.formats import parameters, quantized_network
from gazelet_firmware.formats.model import MAX_MODEL_BYTES, Model, ModelError
from gazelet_firmware.formats.reading import TRACKING
from support.calibrated import calibrated
from support.uncompiled import check_every_kernel


@pytest.fixture(scope="module")
def packed():
    return calibrated().training.model


@pytest.fixture(scope="module")
def frame():
    return calibrated().camera("still", blink_interval_s=math.inf).read()


def signed(body):
    return bytes(body) + struct.pack("<I", crc32(body))


def assert_refused_or_harmless(packed, frame):
    try:
        Model.from_bytes(packed)
    except ModelError:
        return
    reading = calibrated().tracker(packed).process(frame)
    assert np.isfinite([reading.x, reading.y]).all() == (reading.state == TRACKING)


def test_a_model_survives_a_round_trip(packed):
    model = Model.from_bytes(packed)
    assert model.to_bytes() == packed
    assert (model.method, model.screen_width_px, model.frame_height) == ("strip", 640, 480)
    assert list(model.networks[0][:4]) == [2, 12, 25, quantized_network.SIGMOID]


@given(st.data())
def test_any_flipped_bit_or_lost_tail_is_refused(packed, data):
    at = data.draw(st.integers(0, len(packed) - 1))
    flipped = bytearray(packed)
    flipped[at] ^= 1 << data.draw(st.integers(0, 7))
    for damaged in (bytes(flipped), packed[:at], signed(packed[: min(at, len(packed) - 5)])):
        with pytest.raises(ModelError):
            Model.from_bytes(damaged)


@pytest.mark.parametrize(
    ("at", "value", "cause"),
    [
        (0, b"PK", "not a gazelet model"),
        (4, b"\x03", "version 3"),
        (5, b"\x09", "method"),
        (20, b"\x02", "CAME is missing, or from a later"),
        (8, b"\0\0", "sizes"),
    ],
)
def test_a_refusal_names_its_cause(packed, at, value, cause):
    with pytest.raises(ModelError, match=cause):
        Model.from_bytes(signed(packed[:at] + value + packed[at + len(value) : -4]))


def test_an_oversized_model_is_refused(packed):
    with pytest.raises(ModelError):
        Model.from_bytes(signed(packed[:-4] + bytes(MAX_MODEL_BYTES)))


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e300, 0.0, -1.0])
def test_a_divisor_out_of_range_is_refused(packed, value):
    model = Model.from_bytes(packed)
    model.params[parameters.FOCAL_PX] = value
    with pytest.raises(ModelError, match="out of range"):
        Model.from_bytes(model.to_bytes())


@pytest.mark.parametrize("index", range(7))
def test_weights_that_could_overflow_are_refused(packed, index):
    model = Model.from_bytes(packed)
    program = model.networks[index]
    program[7 : 7 + program[1]] = array("H", [0xFFFF] * program[1])
    with pytest.raises(ModelError, match="overflow"):
        Model.from_bytes(model.to_bytes())


def test_the_overflow_proof_is_exact():
    def program(last_weight):
        weights = [
            quantized_network.ZERO16 + 32767,
            quantized_network.ZERO16 - 32767,
            quantized_network.ZERO16 + last_weight,
        ]
        return array("H", [1, 3, 1, quantized_network.LINEAR, 0, quantized_network.ZERO16, 0, *weights])

    quantized_network.check_network(
        program(1), 3, 1, quantized_network.VALUE_LIMIT
    )  # 65535 x 2**14 is under 2**30
    with pytest.raises(ValueError, match="overflow"):
        quantized_network.check_network(program(2), 3, 1, quantized_network.VALUE_LIMIT)


@settings(max_examples=80)
@given(st.integers(0, 6), st.integers(0, 6), st.sampled_from([0, 1, 2, 3, 30, 31, 1024, 1025, 0xFFFF]))
def test_a_wrong_word_in_a_networks_layout_is_refused_or_harmless(packed, frame, index, word, value):
    model = Model.from_bytes(packed)
    model.networks[index][word] = value
    assert_refused_or_harmless(model.to_bytes(), frame)


@settings(max_examples=150)
@given(
    st.dictionaries(
        st.integers(0, parameters.SIZE - 1), st.sampled_from([0, 1e-3, -1, 9e5, -9e5]), max_size=4
    )
)
def test_absurd_numbers_are_refused_or_harmless(packed, frame, changes):
    model = Model.from_bytes(packed)
    for index, value in changes.items():
        model.params[index] = value
    assert_refused_or_harmless(model.to_bytes(), frame)


@pytest.mark.parametrize("value", [1e-3, 9e5])
def test_absurd_numbers_send_no_kernel_out_of_bounds(packed, frame, value, monkeypatch):
    model = Model.from_bytes(packed)
    model.params = array("d", [value] * parameters.SIZE)
    check_every_kernel(monkeypatch)
    assert_refused_or_harmless(model.to_bytes(), frame)
