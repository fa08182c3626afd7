from types import SimpleNamespace

import pytest

from gazelet.errors import GazeletError
from gazelet.keyboard.session import TypingSession
from gazelet.keyboard.vocabulary_file import load_vocabulary, path_for
from gazelet.storage import profile_store
from gazelet_firmware.pointer.options import PointerOptions
from gazelet_firmware.tracking.correction import Correction
from support.glances import ABOVE, SCREEN, Glancer, typed_by, words_of


class LearningClient:
    """The firmware's own correction, on gaze that is `slip` out."""

    learns = True

    def __init__(self, simulated):
        self.info = SimpleNamespace(simulated_screen=simulated)
        self.slip = 0j
        self.learned = Correction(SCREEN.width_px, SCREEN.height_px)

    @property
    def correction(self):
        return self.learned.to_bytes()

    def require_gaze(self):
        return SCREEN

    def track(self, gaze, time_s):
        gaze += self.slip
        return complex(*self.learned.apply(gaze.real, gaze.imag, round(time_s * 1e9), 0.0))

    def confirm(self, looks):
        for x_px, y_px, time_s, duration_s, _ in looks:
            self.learned.confirm(x_px, y_px, round(time_s * 1e9), round(duration_s * 1e9))


@pytest.fixture
def sent(monkeypatch):
    strokes = []
    backend = SimpleNamespace(send=strokes.extend, close=lambda: None)
    monkeypatch.setattr("gazelet.keyboard.session.system_keys", lambda: backend)
    return strokes


def start(simulated=None):
    client = LearningClient(simulated)
    session = TypingSession(
        client, PointerOptions(), words_of("en")[0], profile_store.locate(None), client.confirm
    )
    session.open(SCREEN)
    person = Glancer(session.keyboard, feed=session.update)
    person.track = client.track
    return client, session, person


def stored_words():
    return set(load_vocabulary(path_for(profile_store.locate(None))).words)


def test_typing_corrects_the_tracker_and_the_keyboard_does_not_correct_it_twice(sent):
    client, _, person = start()
    client.slip = 60 - 50j
    person.write("yesterday was")
    person.press("spell", "g", "t", "b", "space", "words")
    person.write("quite warm outside")
    assert typed_by(sent) == "yesterday was gtb quite warm outside "
    for place in (person.place("g"), ABOVE):
        assert abs(client.track(place, person.time_s) - place) < 15


def test_words_are_stored_on_closing_and_erased_ones_do_not_come_back(sent, run):
    _, session, person = start()
    person.write("secret plan")
    person.press("close")
    assert stored_words() == {"secret", "plan"}
    session.open(SCREEN)
    person.look(ABOVE, 0.3)
    run("words", "erase", "secret")
    person.write("later")
    session.close()
    assert stored_words() == {"plan", "later"}


def test_a_damaged_vocabulary_is_reported_and_kept_and_typing_goes_on(sent):
    path = path_for(profile_store.locate(None))
    path.parent.mkdir()
    path.write_text("{")
    _, session, person = start()
    assert "gazelet words" in session.take_problem()
    person.write("still here")
    session.close()
    assert (typed_by(sent), path.read_text()) == ("still here ", "{")


def test_keys_that_cannot_be_sent_are_reported_and_not_undone(monkeypatch):
    def refuse():
        raise GazeletError("No desktop")

    monkeypatch.setattr("gazelet.keyboard.session.system_keys", refuse)
    _, session, person = start()
    person.write("lost")
    assert (session.take_problem(), session.keyboard.composer.editor.can_undo) == ("No desktop", False)


def test_a_simulated_person_presses_no_key_and_leaves_no_words(sent, home):
    _, session, person = start(simulated=SCREEN)
    person.write("only pretending")
    session.close()
    assert (sent, list(home.iterdir())) == ([], [])
