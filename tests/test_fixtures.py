"""Files as each version of the formats wrote them still open, whole, and still track."""

import csv
import json
import math
import zipfile

import pytest

from gazelet.storage.log_reader import read_log
from gazelet.storage.profile import PROFILE_VERSION, load_profile, load_samples
from gazelet.storage.recording import RECORDING_VERSION, read_recording
from gazelet.training.replay import gaze_of
from gazelet_firmware.formats import model, observation
from gazelet_firmware.formats.method_table import METHODS
from support.fixture_gaze import FOLDERS, PINNED, gaze_by_source

ROUNDING_PX = 1e-6  # Machines differ in the last bits of a float.
SINGLE_ROUNDING_PX = 0.01  # The face is aligned in single precision, by sums in the processor's own order.
WORST_PX = {"strip": 25, "face": 25, "strip-classic": 250, "face-classic": 100}
# The paper's method missed this target by 456 px when the fixture was made.
KNOWN_MISSES_PX = {("strip-classic", 614, 19): 457}

each_version = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
each_method = pytest.mark.parametrize("method", METHODS)


def test_the_current_formats_have_fixtures():
    def versions(folder):
        archive, recording = zipfile.Path(folder / "face.gazelet"), folder / "face-observations"
        return (
            json.loads((archive / "profile.json").read_text())["version"],
            (archive / "model.bin").read_bytes()[4],
            json.loads((recording / "recording.json").read_text())["version"],
            min((recording / "frames").iterdir()).read_bytes()[0],
        )

    assert (PROFILE_VERSION, model.VERSION, RECORDING_VERSION, observation.VERSION) in map(versions, FOLDERS)


@each_version
@each_method
def test_a_profile_opens_with_its_samples(folder, method):
    path = folder / f"{method}.gazelet"
    profile, samples = load_profile(path), load_samples(path)
    assert (profile.method, profile.screen.width_px, len(samples)) == (method, 640, 6)
    samples = [sample for sample in samples if sample.observation]
    assert len(samples) > 3
    gazes = gaze_of(profile.model, [sample.observation for sample in samples])
    targets = [(sample.target_x, sample.target_y) for sample in samples]
    for gaze, target in zip(gazes, targets, strict=True):
        known_px = KNOWN_MISSES_PX.get((method, round(target[0]), round(target[1])))
        assert math.dist(gaze, target) < (known_px or WORST_PX[method])


@each_version
@each_method
def test_a_profile_gives_exactly_its_pinned_gaze(folder, method):
    pinned = json.loads((folder / PINNED).read_text())[method]
    rounding_px = SINGLE_ROUNDING_PX if method == "face" else ROUNDING_PX
    assert gaze_by_source(folder, method) == {
        source: [gaze and pytest.approx(tuple(gaze), abs=rounding_px) for gaze in gazes]
        for source, gazes in pinned.items()
    }


@each_version
@each_method
def test_a_recording_of_observations_is_evaluated(run, folder, method):
    recording, profile = folder / f"{method}-observations", folder / f"{method}.gazelet"
    done = run("evaluate", recording, "--profile", profile, "--settle", 0, "--json")
    assert json.loads(done.out)["mean"]["px"] < WORST_PX[method]


@each_version
@each_method
def test_a_recording_of_pictures_is_tracked_on_fresh_targets(run, tmp_path, folder, method):
    recording = folder / f"{method.split('-')[0]}-pictures"
    run(
        "track",
        "--source",
        recording,
        "--profile",
        folder / f"{method}.gazelet",
        "--out",
        tmp_path / "out.csv",
    )
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    for row, stored in zip(rows, read_recording(recording).rows, strict=True):
        assert math.dist((float(row["raw_x"]), float(row["raw_y"])), stored.target) < WORST_PX[method]


@each_version
def test_a_gaze_log_opens_with_its_marker(folder):
    log = read_log(folder / "gaze.csv", lambda screen: screen)
    assert len(log.times_s) >= 30
    assert [marker.text for marker in log.markers] == ["trial 1"]
