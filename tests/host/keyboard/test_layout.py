from itertools import combinations
from string import ascii_lowercase, digits, punctuation

import pytest
import wordfreq

from gazelet.errors import GazeletError
from gazelet.keyboard.language import language_code, load_language
from gazelet.keyboard.layout import Layout, rank_of
from gazelet.keyboard.lexicon import paths_of
from gazelet.keyboard.view import LABELS
from gazelet.screen import Screen
from support.glances import SCREEN, words_of


@pytest.mark.parametrize(
    "screen", [SCREEN, Screen(1280, 800), Screen(3440, 1440), Screen(1080, 1920)], ids=str
)
def test_keys_do_not_overlap_and_cover_at_most_half_the_screen(screen):
    for page in words_of("en")[0].pages.values():
        layout = Layout(page, screen, at_top=False)
        frame = layout.frame
        assert (frame.right - frame.left) * (
            frame.bottom - frame.top
        ) <= screen.width_px * screen.height_px / 2
        for one, other in combinations([*layout.keys, layout.text_line], 2):
            across = min(one.right, other.right) - max(one.left, other.left)
            assert min(across, min(one.bottom, other.bottom) - max(one.top, other.top)) < 1e-6


def test_every_ascii_character_has_a_key_every_key_a_label_and_every_page_a_way_out():
    commands = set()
    for name, page in words_of("en")[0].pages.items():
        on_page = {key.command for key in Layout(page, SCREEN, at_top=False).keys}
        assert {"close", "words"} <= on_page | {name}
        commands |= on_page
    assert set(ascii_lowercase + digits + punctuation) <= commands
    named = {each for each in commands if len(each) > 1 and not rank_of(each) and not each[-1].isdigit()}
    assert named == set(LABELS)


def test_the_languages_are_all_of_wordfreqs_in_latin_script():
    for code in wordfreq.available_languages():
        is_latin = wordfreq.get_language_info(code)["script"] == "Latn"
        assert (language_code(code) == code) == is_latin, code


@pytest.mark.parametrize(("code", "word"), [("en", "window"), ("vi", "nhà")])
def test_frequencies_are_wordfreqs_own(code, word):
    wanted = wordfreq.word_frequency(word, code, "small")
    assert load_language(code).frequencies[word] == pytest.approx(wanted, rel=0.01)


def test_a_locale_names_its_language_and_an_unknown_one_lists_the_others():
    assert [language_code(name) for name in ("pt_BR", "EN-gb", "hr_HR", "C")] == ["pt", "en", "sh", None]
    with pytest.raises(GazeletError, match=r"'ru'.*Choose from ca, cs"):
        load_language("ru")


def test_a_path_has_plain_letters_and_none_twice_running():
    words = ["Coffee", "we're", "straße", "smørrebrød", "İyi", "đường", "l·l", "!"]
    assert paths_of(words) == ["cofe", "were", "strase", "smorebrod", "iyi", "duong", "l", "?"]
