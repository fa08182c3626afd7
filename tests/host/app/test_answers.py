import pytest

from gazelet.app.answers import Answers, answers_path, load_answers, save_answers
from gazelet.errors import GazeletError
from gazelet.sources.cameras import NamedCamera

ANSWERS = Answers(
    NamedCamera('Caméra "HD"', "webcam:1", r"\\?\usb#1"), "DP-1", "face", False, r"C:\Zoë\gazelet.exe"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_answers_come_back_however_an_editor_saved_them(encoding):
    assert load_answers() is None
    save_answers(ANSWERS)
    answers_path().write_text(answers_path().read_text(), encoding, newline="\r\n")
    assert load_answers() == ANSWERS


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"camera": 3}', '{"version": 2}', '{"method": "nose"}'])
def test_damaged_answers_are_refused_with_the_files_name(text):
    answers_path().write_text(text)
    with pytest.raises(GazeletError, match=r"app\.json"):
        load_answers()
