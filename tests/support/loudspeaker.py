"""A sound card for ALSA that writes what it is played to a file."""

import subprocess
import wave

import numpy as np

from gazelet.keyboard.speaker import WORDS_A_MINUTE
from support.tools import require


class Loudspeaker:
    def __init__(self, folder, monkeypatch):
        for program in ("aplay", "espeak-ng"):
            require(program)
        self.path = folder / "played.wav"
        card = f'pcm.!default {{ type file slave.pcm {{ type null }} file "{self.path}" format wav }}'
        (folder / "alsa.conf").write_text(card)
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))

    def heard(self):
        """Levels from -1 to 1, and their rate. ALSA states the length only once a sound has ended."""
        try:
            with wave.open(str(self.path)) as file:
                return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768, file.getframerate()
        except (OSError, EOFError, wave.Error):
            return np.zeros(0), 1


def loudness(levels, rate_hz):
    """In each fiftieth of a second, between the first sound and the last."""
    step = rate_hz // 50
    steps = np.sqrt((levels[: len(levels) // step * step].reshape(-1, step) ** 2).mean(axis=1))
    loud = np.flatnonzero(steps > 0.01)
    return steps[loud[0] : loud[-1] + 1]


def resemblance(heard, text, language, folder):
    """The correlation of its loudness with that of eSpeak's own command saying the text."""
    words = ["espeak-ng", "-v", language, "-s", str(WORDS_A_MINUTE), "-w", folder / "wanted.wav", "--stdin"]
    subprocess.run(words, input=text.encode(), check=True)
    with wave.open(str(folder / "wanted.wav")) as file:
        levels = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        wanted, got = loudness(levels, file.getframerate()), loudness(*heard)
    length = max(len(wanted), len(got))
    return np.corrcoef(*(np.pad(each, (0, length - len(each))) for each in (wanted, got)))[0, 1]
