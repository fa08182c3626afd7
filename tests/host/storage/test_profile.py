import contextlib
import zipfile

import pytest

from gazelet.errors import GazeletError
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples, save_profile
from gazelet.training.samples import TrainingSample
from support.fake_training import profile_for

PROFILE = profile_for()
SAMPLES = (TrainingSample(0.5, 1, 2, b"eye", 3), TrainingSample(0.6, 1, 2, b""))


@pytest.fixture
def path(tmp_path):
    save_profile(tmp_path / "ada", PROFILE, SAMPLES)
    return tmp_path / "ada"


def test_it_comes_back_whole_from_exactly_that_path(path):
    assert (load_profile(path), load_samples(path)) == (PROFILE, SAMPLES)
    assert list(path.parent.iterdir()) == [path]


def test_damage_at_any_byte_is_refused_or_harmless(path):
    whole = path.read_bytes()
    for index in range(len(whole)):
        for damaged in (whole[:index], whole[:index] + bytes([whole[index] ^ 0x89]) + whole[index + 1 :]):
            path.write_bytes(damaged)
            with contextlib.suppress(GazeletError):
                assert (load_profile(path), load_samples(path)) == (PROFILE, SAMPLES)


def test_a_later_format_asks_for_an_update(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("profile.json", '{"version": 2}')
    with pytest.raises(GazeletError, match="Update gazelet"):
        load_profile(path)


def test_a_full_disk_keeps_the_old_profile(path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(GazeletError, match="No space"):
        save_profile(path, profile_for("face"), ())
    assert load_profile(path) == PROFILE
    assert list(path.parent.iterdir()) == [path]


def test_the_store_keeps_the_previous_profile_and_knows_the_current():
    profile_store.save(profile_store.locate("ada"), PROFILE, SAMPLES, current=True)
    profile_store.save(profile_store.locate(None), profile_for("face"), ())
    assert (profile_store.names(), load_profile(profile_store.locate("ada")).method) == (["ada"], "face")
    assert load_profile(profile_store.folder() / "ada.gazelet.previous") == PROFILE
    with pytest.raises(GazeletError, match="cannot name a profile"):
        profile_store.path_of("../ada")
