"""A program that says the text on its standard input in a language, or else sounds the alarm or a click.

It is a process of its own so that it can be stopped, and a speech engine that hangs cannot stop the pointer.
It fails with one line for the person to read.
"""

import math
import signal
import struct
import subprocess
import sys
import threading
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

WORDS_A_MINUTE = 160
SYNTHESIS_TIMEOUT_S = 30
RATE_HZ, ALARM_TONES_HZ, TONE_S = 22050, (960, 720), 0.4
ALARM_PIECE_S, ALARM_PIECES = 8, 15
CLICK, CLICK_HZ, CLICK_S = "--click", 1500, 0.06
NO_SOUND = "There is no sound: check the loudspeakers"


def say(text: str, language: str, folder: Path) -> None:
    try:
        import pyttsx3

        engine = pyttsx3.init()
    except (OSError, RuntimeError, ValueError, ImportError):
        sys.exit("There is no voice" + ": install espeak-ng" * (sys.platform == "linux"))
    engine.setProperty("rate", WORDS_A_MINUTE)
    if sys.platform == "linux":  # eSpeak takes a language for a voice. Elsewhere the person has chosen one
        engine.setProperty("voice", {"sh": "hr", "fil": "id"}.get(language, language))
        # pyttsx3's own playback would not say that it had failed, nor stop.
        finished, path = threading.Event(), folder / "speech.wav"
        engine.connect("finished-utterance", lambda **_: finished.set())
        engine.save_to_file(text, str(path))
        engine.runAndWait()
        if not finished.wait(SYNTHESIS_TIMEOUT_S):
            sys.exit("The voice did not answer")
        play(path)
    else:
        engine.say(text.lstrip("< "))  # Windows takes text that starts with "<" for markup
        engine.runAndWait()


def sound_alarm(folder: Path) -> None:
    count = round(TONE_S * RATE_HZ)
    levels = [
        round(32000 * math.sin(math.tau * tone_hz * at / RATE_HZ))
        for tone_hz in ALARM_TONES_HZ
        for at in range(count)
    ]
    write_wave(path := folder / "alarm.wav", levels, round(ALARM_PIECE_S / 2 / TONE_S))
    for _ in range(ALARM_PIECES):
        play(path)


def sound_click(folder: Path) -> None:
    count = round(CLICK_S * RATE_HZ)
    levels = [
        round(12000 * (1 - at / count) ** 3 * math.sin(math.tau * CLICK_HZ * at / RATE_HZ))
        for at in range(count)
    ]
    write_wave(path := folder / "click.wav", levels)
    play(path)


def write_wave(path: Path, levels: list[int], repeats: int = 1) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes(struct.pack(f"{len(levels)}h", *levels) * repeats)


def play(path: Path) -> None:
    if sys.platform == "win32":
        import winsound

        try:
            winsound.PlaySound(str(path), winsound.SND_FILENAME)
        except RuntimeError:
            sys.exit(NO_SOUND)
    else:
        try:
            player = ["afplay"] if sys.platform == "darwin" else ["aplay", "--quiet"]
            subprocess.run([*player, path], check=True, capture_output=True)
        except FileNotFoundError:
            sys.exit("There is no sound: install alsa-utils")
        except subprocess.CalledProcessError:
            sys.exit(NO_SOUND)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which also ends the player and removes the file
    with TemporaryDirectory() as temporary:
        if sys.argv[1:] == [CLICK]:
            sound_click(Path(temporary))
        elif sys.argv[1:]:
            say(sys.stdin.buffer.read().decode(), sys.argv[1], Path(temporary))
        else:
            sound_alarm(Path(temporary))
