import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet.keyboard.controller import Keyboard
from gazelet.keyboard.editor import Stroke
from gazelet.keyboard.events import Call, Say
from gazelet.keyboard.layout import centre_of
from gazelet.keyboard.lexicon import Lexicon
from gazelet.keyboard.vocabulary import Vocabulary
from gazelet.records.looks import Look
from gazelet_firmware.pointer.options import PointerOptions
from support.glances import ABOVE, SCREEN, Glancer, open_keyboard, words_of


@pytest.fixture
def person():
    return Glancer()


@pytest.mark.parametrize("frame_rate", [15, 30, 60])
def test_glances_write_a_sentence_with_its_capitals_and_stops(frame_rate):
    person = Glancer(frame_rate=frame_rate)
    person.press("shift")
    person.write("Good morning . Shall I wait , or don't you mind ?")
    person.press("keys", "enter")
    assert person.text == "Good morning. Shall I wait, or don't you mind?<enter>"


@pytest.mark.parametrize(
    ("letters", "word"),
    [
        ("gsrden", "garden"),
        ("kitchn", "kitchen"),
        ("windpow", "window"),
        ("umbre", "umbrella"),
        ("qpztable", "table"),
    ],
    ids=["neighbour", "missed", "stray", "unfinished", "looking around first"],
)
def test_a_near_miss_gives_the_word_meant(person, letters, word):
    person.glance(letters)
    assert person.keyboard.view().word == word


def test_gaze_that_is_over_half_a_key_out_is_learned_from_the_first_word(person):
    person.track = lambda gaze, time_s: gaze + complex(-75, 45)
    person.write("yesterday it was dry")
    person.press("spell", "g", "k")
    assert person.text == "yesterday it was dry gk"


def test_one_dwell_undoes_a_word_and_offers_its_rivals(person):
    person.write("way to")
    person.press("undo")
    assert person.text == "way "
    assert person.keyboard.view().word == "too"
    person.press("accept")
    assert person.text == "way too "
    person.press("undo", "undo", "undo")
    assert person.text == ""


def test_undo_first_drops_a_trace_but_not_for_one_look_in_passing(person):
    person.write("blue")
    person.glance("sk")
    assert person.labels["undo"] == "Start over"
    person.press("undo")
    assert (person.text, person.keyboard.view().word) == ("blue ", "")
    person.glance("k")
    person.press("undo")
    assert person.text == ""


def test_resting_anywhere_on_the_page_of_words_types_nothing():
    for x in range(120, 1900, 84):
        for y in range(500, 1080, 80):
            person = Glancer(frame_rate=10)
            person.look(complex(x, y), 4)
            assert person.events == []


def test_reading_across_the_keyboard_types_nothing(person):
    chance = random.Random(3)
    for y in range(450, 1080, 21):
        x = 100
        while x < 1850:
            person.look(complex(x, y), chance.uniform(0.2, 0.4))
            x += chance.uniform(90, 190)
    assert person.events == []


def test_reading_the_suggestions_and_the_text_leaves_them_as_they_are(person):
    person.write("we")
    person.glance("plan")
    view = person.keyboard.view()
    for name in ("word1", "word2", "word3", "word4"):
        person.look(person.place(name), 0.5)
    person.look(centre_of(view.text_line), 0.5)
    assert (person.text, person.keyboard.view().caps) == ("we ", view.caps)


def test_accept_is_quick_for_a_likely_word_but_not_after_one_idle_look(person):
    for letters, wanted in (("t", ""), ("he", "the "), ("a", "the a ")):
        person.glance(letters)
        person.look(person.place("accept"), 0.5)
        assert person.text == wanted


def test_a_key_is_pressed_once_however_long_the_rest_and_a_blink_or_a_loss_changes_nothing(person):
    person.press("spell")
    for state, seconds in [("tracking", 3), ("blink", 0.2), ("tracking", 2), ("no_head", 5), ("tracking", 2)]:
        person.look(person.place("k"), seconds, state)
    assert person.text == "k"


def test_lost_eyes_finish_no_dwell_and_drop_the_modifiers(person):
    person.press("keys", "ctrl", "spell")
    for state, seconds in [("tracking", 0.5), ("eyes_lost", 4), ("tracking", 0.5)]:
        person.look(person.place("w"), seconds, state)
    assert person.events == []
    person.press("w")
    assert person.text == "w"


def test_drifted_gaze_presses_nothing(person):
    person.press("spell")
    person.look(person.place("k"), 3, drifted=True)
    assert person.events == []


def test_a_key_that_appears_under_the_gaze_waits_for_a_look_away(person):
    keyboard, place = person.keyboard, person.place("spell")
    keyboard.open(SCREEN, Vocabulary())
    person.look(place, 3)
    assert "accept" in person.labels
    person.look(ABOVE, 0.3)
    person.look(place, 4)  # Words takes the place of Spell
    assert "accept" not in person.labels


def test_the_switch_presses_a_key_at_once_and_a_stuck_one_does_not(person):
    person.press("spell")
    for letter in "ab":
        person.look(person.place(letter), 0.2, switch=letter == "b")
        person.look(person.place(letter), 0.1, switch=True)
    assert person.text == "a"


def test_names_numbers_and_any_character_can_be_spelled(person):
    person.press("spell", "shift", "z", "o", "e", "accents", "\u0308", "space", "symbols", "4", "2", "space")
    person.press("spell", "u", "symbols", "+", "3", "spell", "a", "symbols", "9", "signs", "code")
    assert person.text == "Zoë 42 Ω"


def test_modifiers_stick_for_one_key(person):
    person.press("keys", "ctrl", "shift", "left", "right", "copy", "paste", "revert", "esc", "tab")
    person.press("alt", "spell", "f", "f")
    assert person.text == "<ctrl+shift+left><right><command+c><command+v><command+z><esc><tab><alt+f>f"


def test_undo_erases_nothing_once_the_caret_may_have_moved(person):
    person.write("here")
    person.press("keys", "left", "words", "undo")
    person.write("there")
    person.keyboard.lose_caret()
    person.press("undo")
    assert person.text == "here <left>there "


def test_kept_words_are_learned_and_confirmed_and_undone_or_spelled_ones_are_not(person):
    person.write("warm")
    start_s, places = person.time_s, [person.place(letter) for letter in "warm"]
    assert person.of_kind(Look) == []
    person.write("toast")
    person.press("undo")
    person.write("milk")
    person.press("spell", "c", "a", "t", "space", "close")
    assert person.keyboard.composer.news == Vocabulary({"warm": 1, "milk": 1}, {("warm", "milk"): 1})
    looks = person.of_kind(Look)
    assert len(looks) == 8
    assert [complex(look.x_px, look.y_px) for look in looks[:4]] == pytest.approx(places)
    assert all(look.time_s < start_s and 0.15 < look.duration_s < 0.4 for look in looks[:4])


def test_a_learned_pair_comes_at_the_first_letter(person):
    person.write("orange marmalade orange")
    person.glance("m")
    assert person.keyboard.view().word == "marmalade"


def test_a_capital_is_learned_within_a_sentence_but_not_at_its_start():
    person = Glancer(open_keyboard("de"))
    for word in ("Mein", "Garten"):
        person.press("shift")
        person.write(word)
    person.write("ist mein Garten")
    assert set(person.keyboard.composer.news.words) == {"mein", "Garten", "ist"}


def test_an_added_word_can_be_glanced_until_it_is_erased():
    language, _ = words_of("en")
    person = Glancer(Keyboard(SCREEN, PointerOptions(), language, Lexicon({"queen": 1e-4})))
    person.keyboard.open(SCREEN, Vocabulary())
    person.look(ABOVE, 0.3)
    person.press("spell", "shift", "q", "u", "i", "n", "x", "add", "words")
    person.write("Quinx")
    assert (person.text, person.keyboard.composer.news.added) == ("Quinx Quinx ", {"Quinx"})
    person.keyboard.open(SCREEN, Vocabulary())
    person.look(ABOVE, 0.3)
    person.glance("quinx")
    assert "Quinx" not in [person.keyboard.view().word, *person.labels.values()]


def test_a_hidden_password_is_typed_but_not_shown_spoken_or_learned(person):
    person.press("spell", "hide", "p", "x", "backspace", "w", "add", "words", "speak")
    assert (person.text, person.keyboard.view().text) == ("pw", "••")
    assert (person.of_kind(Say), person.keyboard.composer.news) == ([], Vocabulary())


def test_speak_says_what_is_new_and_a_saved_phrase_takes_two_dwells(person):
    person.write("hello there")
    person.press("speak", "speak")
    person.write("more tea")
    person.press("speak", "phrases", "save", "words")
    person.press("phrases", "more tea", "Thank you", "hush", "call")
    said = ["hello there", "hello there", "more tea", "more tea", "Thank you", ""]
    assert (person.of_kind(Say), person.of_kind(Call)) == ([Say(text) for text in said], [Call()])


def test_talk_only_presses_no_key(person):
    person.press("phrases", "talk_only", "words")
    person.write("just talking")
    person.press("speak", "keys", "enter")
    assert (person.of_kind(Stroke), person.of_kind(Say)) == ([], [Say("just talking")])


def test_it_moves_to_the_top_and_goes_on_with_the_text(person):
    person.write("low")
    person.press("keys", "move")
    assert person.keyboard.view().frame.top == 0
    person.write("high")
    assert person.text == "low high "


@pytest.mark.parametrize(("code", "sentence"), [("fr", "ça a été très tôt"), ("pl", "żółty łabędź")])
def test_accented_words_are_glanced_on_plain_letters(code, sentence):
    person = Glancer(open_keyboard(code))
    person.write(sentence)
    assert person.text == sentence + " "


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 60), st.sampled_from([0.2, 0.2, 0.8, 1.2])), min_size=15, max_size=40)
)
def test_whatever_is_looked_at_the_shown_text_is_the_end_of_what_was_typed(looks):
    person = Glancer(frame_rate=15)
    for number, seconds in looks:
        caps = [
            cap for cap in person.keyboard.view().caps if cap.key.command not in ("hide", "talk_only", "add")
        ]
        person.look(centre_of(caps[number % len(caps)].key), seconds)
        assert person.text.endswith(person.keyboard.view().text)
