import random
import re

import pytest
from tools.accuracy.typing import edit_distance, main
from tools.accuracy.typist import REACH_S, smooth_offset

from support.glances import open_keyboard

PHRASES = """the kettle has boiled twice this morning
could you open the window a little
my sister arrives on the late train
nobody expected such a cold spring
I left my glasses beside the sink
please remind me about the dentist
they moved to Canada years ago
the plumber never called back
tell me about your holiday
keep the receipt just in case
"""


def measure(tmp_path, capsys, phrases, *options):
    (tmp_path / "phrases.txt").write_text(phrases)
    main(["--phrases", str(tmp_path / "phrases.txt"), *options])
    out = capsys.readouterr().out
    plain, ours = re.findall(r"([\d.]+) words a minute, ([\d.]+)%", out)
    assert out.splitlines()[-1] == ours[0]
    return float(plain[0]), float(ours[0]), float(ours[1])


@pytest.mark.parametrize(("error_deg", "least"), [("1", 22), ("2", 15)])
def test_glancing_is_twice_as_fast_as_plain_dwell(tmp_path, capsys, error_deg, least):
    plain, ours, wrong = measure(tmp_path, capsys, PHRASES * 2, "--error-deg", error_deg)
    assert plain < 60 / 5 / (REACH_S + 0.6)
    assert ours >= max(least, 2 * plain)
    assert wrong < 1


def test_the_typist_spells_what_is_in_no_word_list(tmp_path, capsys):
    _, ours, wrong = measure(tmp_path, capsys, "ask Xqzt at 10:45, OK?\n")
    assert (ours < 12, wrong) == (True, 0)


def test_the_offset_has_the_given_mean_size_over_the_keyboard():
    frame, chance = open_keyboard().view().frame, random.Random(0)
    offset = smooth_offset(2.0, frame, chance)
    points = [
        complex(chance.uniform(frame.left, frame.right), chance.uniform(frame.top, frame.bottom))
        for _ in range(999)
    ]
    assert sum(abs(offset(point)) for point in points) / len(points) == pytest.approx(2.0, rel=0.07)


def test_wrong_characters_are_counted_as_edits():
    assert [edit_distance(typed, "kitten") for typed in ("kitten", "sitting", "")] == [0, 3, 6]
