"""Speech and the alarm, through the real eSpeak and aplay."""

import os
import sys

import numpy as np
import pytest

from gazelet.keyboard.sound import Sound
from support.desktop import wait_for
from support.loudspeaker import Loudspeaker, resemblance

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sound card is ALSA's")


@pytest.fixture
def sound(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    sound = Sound()
    yield sound
    sound.stop()
    assert list((tmp_path / "temporary").glob("tmp*")) == []


@pytest.mark.parametrize(("text", "language"), [("-v <b>Is tea ready?", "en"), ("Où est mon café", "fr")])
def test_it_says_the_text_in_its_language(sound, tmp_path, monkeypatch, text, language):
    loudspeaker = Loudspeaker(tmp_path, monkeypatch)
    sound.say(text, language)
    wait_for(lambda: not sound.playing, "the end of the speech")
    assert sound.take_problem() == ""
    assert resemblance(loudspeaker.heard(), text, language, tmp_path) > 0.9
    assert resemblance(loudspeaker.heard(), "Something else altogether", language, tmp_path) < 0.7


def test_the_alarm_is_loud_and_has_two_tones(sound, tmp_path, monkeypatch):
    loudspeaker = Loudspeaker(tmp_path, monkeypatch)
    sound.sound_alarm()
    wait_for(lambda: not sound.playing, "the end of the alarm")
    levels, rate_hz = loudspeaker.heard()
    pieces = levels[: rate_hz * 4 // 5].reshape(2, -1)
    assert np.abs(np.fft.rfft(pieces)).argmax(axis=1) / 0.4 == pytest.approx([960, 720], abs=5)
    assert levels.std() > 0.6


def test_a_click_is_one_short_tone(sound, tmp_path, monkeypatch):
    loudspeaker = Loudspeaker(tmp_path, monkeypatch)
    sound.sound_click()
    wait_for(lambda: not sound.playing, "the end of the click")
    levels, rate_hz = loudspeaker.heard()
    assert np.abs(np.fft.rfft(levels)).argmax() * rate_hz / len(levels) == pytest.approx(1500, abs=30)
    assert not levels[rate_hz // 10 :].any()


def test_stopping_ends_the_player_too(sound, tmp_path, monkeypatch):
    player, noted = tmp_path / "aplay", tmp_path / "pid"
    player.write_text(f"#!/bin/sh\necho $$ > {noted}.part; mv {noted}.part {noted}; exec sleep 600\n")
    player.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr("gazelet.keyboard.sound.STOP_TIMEOUT_S", 60)
    sound.sound_alarm()
    wait_for(noted.exists, "the player")
    sound.stop()
    assert not os.path.exists(f"/proc/{int(noted.read_text())}")


@pytest.mark.parametrize(
    ("variable", "advice"), [("PATH", "alsa-utils"), ("ALSA_CONFIG_PATH", "loudspeakers")]
)
def test_silence_is_explained(sound, tmp_path, monkeypatch, variable, advice):
    Loudspeaker(tmp_path, monkeypatch)
    monkeypatch.setenv(variable, str(tmp_path / "missing"))
    sound.sound_alarm()
    assert advice in wait_for(sound.take_problem, "a problem")
