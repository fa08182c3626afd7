"""The face detectors' kernels, with every index checked, against OpenCV's."""

import cv2
import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Rig
from gazelet_firmware.tracking.face import cascade, detection, eye_pairs, scaling
from support.calibrated import make_camera
from support.simulated import unblinking
from support.uncompiled import check_every_kernel


def filmed(seed):
    camera = make_camera(unblinking(seed), Rig(strip="absent"), HeadPose())
    camera.render(1.0)
    return camera


@pytest.fixture(scope="module")
def reference():
    text = cascade.cascade_path().read_text("utf-8")
    stored = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    classifier = cv2.CascadeClassifier()
    assert classifier.read(stored.getFirstTopLevelNode())
    return classifier


def hits_in(picture, gap=2):
    return detection._hits(to_frame(picture, 0), 1.0, gap, cascade.load_cascade())


@pytest.mark.parametrize("seed", range(3))
def test_the_cascade_passes_the_same_windows_as_opencv(reference, seed):
    image, found = filmed(seed).image, 0
    for width in range(32, 64):
        small = cv2.resize(image, (width, width * 3 // 4), interpolation=cv2.INTER_AREA)
        small = np.pad(small, 4, "edge")
        theirs = np.reshape(reference.detectMultiScale(small, 2, 0, maxSize=(20, 20)), (-1, 4))
        assert sorted(hits_in(small)) == sorted(map(tuple, theirs[:, :3].tolist()))
        found += len(theirs)
    assert found > 5


@pytest.mark.parametrize("shape", [(19, 30), (20, 20), (23, 31), (31, 22)])
def test_the_cascade_stays_inside_its_buffers(monkeypatch, shape):
    calls = check_every_kernel(monkeypatch)
    assert not hits_in(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8), gap=1)
    assert calls["find_windows"] == 1


@pytest.mark.parametrize("seed", range(20))
def test_hits_are_grouped_as_by_opencv(monkeypatch, seed):
    check_every_kernel(monkeypatch)
    chance = np.random.default_rng(seed)
    centres = chance.integers(20, 60, (3, 3))
    hits = centres[chance.integers(3, size=14)] + chance.integers(-4, 5, (14, 3))
    boxes, votes = cv2.groupRectangles(hits[:, [0, 1, 2, 2]].tolist() * 2, 1, 0.2)
    theirs = np.column_stack([boxes[:, :3], np.ravel(votes) // 2])
    ours = detection._group([tuple(hit) for hit in hits.tolist()])
    assert [box.hits for box in ours] == sorted(theirs[:, 3], reverse=True)[:4]
    assert all(np.abs(theirs - box).max(axis=1).min() <= 1 for box in ours)


@pytest.mark.parametrize(("old", "new"), [("<leafValues>", "<leafValues>x"), ("2 7 16 4", "2 7 19 4")])
def test_a_damaged_cascade_is_refused(monkeypatch, tmp_path, old, new):
    text, path = cascade.cascade_path().read_text("utf-8"), tmp_path / "cascade.xml"
    monkeypatch.setattr(cascade, "cascade_path", lambda: path)
    for damaged in (text.replace(old, new, 1), text[: len(text) // 2], text[:-2000], ""):
        path.write_text(damaged, "utf-8")
        with pytest.raises(ValueError, match="is damaged: install"):
            cascade.load_cascade.__wrapped__()


@pytest.mark.parametrize("seed", range(3))
def test_a_glance_finds_a_near_face(seed):
    camera = filmed(seed)
    (face,) = detection.FaceDetector().glance(to_frame(camera.image, 0))
    assert (face.x, face.y) == pytest.approx(np.mean(camera.truth.pupils, axis=0), abs=face.apart / 4)


@pytest.mark.parametrize("shape", [(15, 15), (21, 34), (40, 17)])
def test_the_blur_is_a_gaussian(monkeypatch, shape):
    check_every_kernel(monkeypatch)
    picture = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    soft = eye_pairs._blurred(picture, eye_pairs._GAUSSIAN, 0)
    assert soft == pytest.approx(cv2.GaussianBlur(picture, (7, 7), 1.2), abs=0.01)


def test_two_dark_spots_are_a_pair_even_at_the_edge(monkeypatch):
    check_every_kernel(monkeypatch)
    y, x = np.mgrid[:24, :40]
    spots = sum(np.exp(-((x - left) ** 2) / 30 - (y - 2) ** 2 / 10) for left in (8, 32))
    assert (8, 32) in [(a.real, b.real) for a, b in eye_pairs._pairs(np.float32(200 - 120 * spots))]


@pytest.mark.parametrize("seed", range(8))
def test_small_copies_are_opencvs(monkeypatch, seed):
    check_every_kernel(monkeypatch)
    chance = np.random.default_rng(seed)
    picture = cv2.blur(chance.integers(256, size=chance.integers(2, 40, 2), dtype=np.uint8), (5, 5))
    frame, size = to_frame(picture, 0), tuple(chance.integers(1, 24, 2).tolist())
    theirs = cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR_EXACT)
    assert scaling.resized(frame, size) == pytest.approx(np.int32(theirs), abs=1)

    corner, half = complex(*chance.uniform(-5, 30, 2)), complex(*chance.uniform(-1, 1, 2))
    first = corner + (0.5 + 0.5j) * half
    matrix = np.array([[half.real, -half.imag, first.real], [half.imag, half.real, first.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    double = cv2.warpAffine(picture, matrix, (2 * size[0], 2 * size[1]), None, flags, cv2.BORDER_REPLICATE)
    theirs = cv2.resize(double, size, interpolation=cv2.INTER_AREA)
    assert list(scaling.turned_view(frame, corner, 2 * half, size).pixels) == pytest.approx(
        theirs.ravel().tolist(), abs=1
    )
