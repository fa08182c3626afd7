import contextlib
import zipfile

import pytest

from gazelet.errors import GazeletError
from gazelet.storage import correction_store, profile_store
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


def save_corrected(name, profile):
    profile_store.save(profile_store.path_of(name), profile, ())
    correction_store.save(profile.model, b"learned")


def test_a_correction_goes_with_the_last_copy_of_its_model(home):
    oldest, old, new = (profile_for(shift=(shift, 0)) for shift in range(3))
    for profile in (oldest, old, new):
        save_corrected("ada", profile)
    assert [correction_store.load(each.model) for each in (oldest, old, new)] == [b"", b"learned", b"learned"]
    save_corrected("copy", new)
    profile_store.rename("ada", "eve")
    profile_store.delete("eve")
    assert [correction_store.load(each.model) for each in (old, new)] == [b"", b"learned"]
    profile_store.delete("copy")
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_a_rename_takes_every_side_file_and_replaces_none():
    save_corrected("ada", PROFILE)
    for ending in profile_store.ENDINGS[:-1]:
        profile_store.sidecar(profile_store.path_of("ada"), ending).write_text("ada's")
    (words := profile_store.folder() / "bob.gazelet.words").write_text("bob's")
    with pytest.raises(GazeletError, match="belongs to another bob"):
        profile_store.rename("ada", "bob")
    profile_store.rename("ada", "eve")
    names = {path.name for path in profile_store.folder().iterdir() if path != words}
    assert (names, words.read_text()) == (
        {f"eve.gazelet{ending}" for ending in profile_store.ENDINGS},
        "bob's",
    )
