"""A face's bands and alignment, on pictures, surfaces and heads that no calibration would give."""

from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import convolve1d
from scipy.spatial.transform import Rotation

from gazelet_firmware.formats import head_pose
from gazelet_firmware.formats.model import POINT_SIZE
from gazelet_firmware.formats.observation import FACE_COLUMNS, FACE_ROWS, FACE_SIZE
from gazelet_firmware.kernels.buffers import floats
from gazelet_firmware.tracking.face import bandpass, cholesky, gram, surface_sampling
from support.patches import pictures, seeds

SHAPE = (FACE_ROWS, FACE_COLUMNS)
POINTS = 30


def head_ahead(distance_mm):
    record = floats(head_pose.SIZE)
    record[0] = record[4] = record[8] = 1.0
    record[head_pose.ORIGIN_Z], record[head_pose.STEP_X] = distance_mm, 1 / 500
    return record


@settings(max_examples=3)
@given(pictures(SHAPE, SHAPE))
def test_bands_are_differences_of_ever_wider_blurs(picture):
    split, blurs = bandpass.Bands(), [picture.astype(float)]
    split.split(picture)
    for gap in (1, 2, 4, 8):
        taps = np.kron([1, 4, 6, 4, 1], np.eye(gap)[0])[: 4 * gap + 1] / 16
        blurs.append(convolve1d(convolve1d(blurs[-1], taps, axis=0, mode="nearest"), taps, axis=1))
    got = (np.reshape(split.intensity, (3, *SHAPE)).astype(float) - bandpass.ZERO) / bandpass.STEPS_PER_LEVEL
    assert np.abs(got + np.diff(blurs[1:], axis=0))[..., 30:-30].max() < 0.25  # The sides wrap.


@settings(max_examples=25)
@given(seeds, st.sampled_from([1.0, 60.0, 1e6]), st.sampled_from([-400.0, 2.0, 500.0]), st.integers(0, 2))
def test_no_surface_or_head_reads_outside_the_picture(seed, spread_mm, distance_mm, band):
    random = np.random.default_rng(seed)
    tones = random.integers(0, 2**16, 3 * FACE_SIZE, np.uint16)
    points = random.normal(0, spread_mm, (POINT_SIZE, POINTS)).astype(np.float32)
    samples = np.empty((surface_sampling.SAMPLE_SIZE, POINTS), np.float32)
    view = head_ahead(500) + array("d", [-1e9, 1e9, -1e9, 1e9])
    surface_sampling.sample_surface(tones, band, view, head_ahead(distance_mm), points, POINTS, samples)
    assert not samples[:, samples[surface_sampling.IN_VIEW] == 0].any()


@settings(max_examples=25)
@given(seeds, st.integers(1, 33), st.integers(1, 200))
def test_the_sums_of_products_are_the_matrix_product(seed, size, count):
    rows = np.random.default_rng(seed).normal(size=(size, count)).astype(np.float32)
    whole, last = np.full((2, size, size), np.nan, np.float32)
    gram.sum_products(rows, whole)
    gram.sum_last_products(rows, last)
    assert np.triu(whole) == pytest.approx(np.triu(rows @ rows.T), abs=1e-3)
    assert last[:, -1] == pytest.approx(rows @ rows[-1], abs=1e-3)


@settings(max_examples=25)
@given(seeds, st.integers(1, 31))
def test_normal_equations_are_solved_with_their_prior(seed, size):
    random = np.random.default_rng(seed)
    system = random.normal(size=(size + 1, 20)).astype(np.float32)
    normal, precisions, factor = system @ system.T, random.uniform(0.1, 2, size), np.zeros((size, size))
    vector = random.normal(size=size)
    wanted = np.linalg.solve(normal[:-1, :-1] + np.diag(precisions), vector)
    cholesky.factorise(normal, size, precisions, factor)
    assert cholesky.whiten(factor, size, vector.copy()) == pytest.approx(vector @ wanted, rel=1e-4)
    cholesky.solve(factor, size, vector)
    assert vector == pytest.approx(wanted, abs=1e-4)


@settings(max_examples=25)
@given(seeds)
def test_a_move_is_a_shift_and_a_rotation_about_the_cameras_axes(seed):
    move, pose = np.random.default_rng(seed).uniform(-0.1, 0.1, 6).tolist(), head_ahead(500)
    surface_sampling.move_head(pose, *move)
    axes = np.reshape(pose[:9], (3, 3))
    assert axes @ axes.T == pytest.approx(np.eye(3), abs=1e-12)
    assert Rotation.from_matrix(axes).as_rotvec() == pytest.approx(move[3:], abs=1e-3)
    assert pose[head_pose.ORIGIN_X : head_pose.ORIGIN_Z + 1] == array("d", np.add(move[:3], [0, 0, 500]))
