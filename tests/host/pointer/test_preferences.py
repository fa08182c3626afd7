from types import SimpleNamespace

import pytest

from gazelet.errors import GazeletError
from gazelet.pointer.preferences import Preferences


def opened(folder, local=True, simulated=None):
    told = {}
    client = SimpleNamespace(
        local=local, info=SimpleNamespace(simulated_screen=simulated), configure=told.update
    )
    return Preferences(client, folder / "ada.gazelet"), told


def test_changes_add_up_and_outlive_a_restart(tmp_path):
    for changes in ({"dwell_s": 1.5, "zoom": False}, {"tab_on_right": False}):
        opened(tmp_path)[0].save(changes)
    assert opened(tmp_path)[0].load() == {"dwell_s": 1.5, "zoom": False, "tab_on_right": False}


def test_a_device_has_the_last_word_on_the_dwell_time(tmp_path):
    preferences, told = opened(tmp_path, local=False)
    preferences.save({"dwell_s": 1.5, "sounds": True})
    assert (told, preferences.load()) == ({"dwell_s": 1.5}, {"sounds": True})


def test_a_simulated_person_changes_nobodys_file(tmp_path):
    opened(tmp_path, simulated=True)[0].save({"zoom": False})
    assert opened(tmp_path)[0].load() == {}


def test_version_1_opens(tmp_path):
    text = '{"version": 1, "dwell_s": 1.5, "scroll_per_s": 4, "zoom": false, '
    text += '"sounds": true, "tab_on_right": true}'
    (tmp_path / "ada.gazelet.preferences").write_text(text)
    expected = {"dwell_s": 1.5, "scroll_per_s": 4, "zoom": False, "sounds": True, "tab_on_right": True}
    assert opened(tmp_path)[0].load() == expected


@pytest.mark.parametrize("text", ["{", '{"version": 2}', '{"dwell_s": 99}', '{"zoom": "maybe"}'])
def test_a_file_that_cannot_be_read_is_named_and_kept(tmp_path, text):
    (path := tmp_path / "ada.gazelet.preferences").write_text(text)
    with pytest.raises(GazeletError, match=r"ada\.gazelet\.preferences"):
        opened(tmp_path)[0].save({"zoom": True})
    assert path.read_text() == text
