"""Loads, opens and draws the keyboard with the fullest vocabulary, and glances random words on it."""

import json
import os
import random
import re
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy  # noqa: F401 (the pointer has loaded it, and Qt)
from PySide6.QtGui import QImage, QPainter

from gazelet.records.monitor import Monitor
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.ui.canvas import Canvas, Page
from gazelet.ui.desktop import application

SCREEN, BOX = Screen(1920, 1080), (0, 0, 1920, 1080)
WORDS, FRAME_S, FRAMES_A_LOOK = 150, 1 / 30, 9


def memory_mb(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(code: str, path: Path) -> dict[str, object]:
    application()
    before_mb, start_s = memory_mb("VmRSS"), time.process_time()
    from gazelet.keyboard import vocabulary, vocabulary_file
    from gazelet.keyboard.controller import Keyboard
    from gazelet.keyboard.language import load_language
    from gazelet.keyboard.layout import centre_of
    from gazelet.keyboard.lexicon import Lexicon, paths_of
    from gazelet.ui.mouse.keyboard import paint_keyboard
    from gazelet_firmware.pointer.options import PointerOptions

    language = load_language(code)
    keyboard = Keyboard(SCREEN, PointerOptions(), language, Lexicon(language.frequencies))
    load_s, chance = time.process_time() - start_s, random.Random(0)
    common = list(language.frequencies)[: vocabulary.MAX_WORDS]
    pairs = zip(*(chance.choices(common, k=vocabulary.MAX_PAIRS) for _ in range(2)), strict=True)
    with vocabulary_file.changing(path, wait=True) as stored:
        stored.merge(vocabulary.Vocabulary(Counter(common), Counter(pairs)))
    page = Page(Monitor("", BOX, BOX, BOX, SCREEN))
    image = QImage(SCREEN.width_px, SCREEN.height_px, QImage.Format.Format_ARGB32_Premultiplied)

    def draw() -> None:
        with QPainter(image) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing)
            painter.setTransform(page.to_monitor)
            paint_keyboard(keyboard.view(), SCREEN, Canvas(painter, page))

    start_s = time.process_time()
    keyboard.open(SCREEN, vocabulary_file.load_vocabulary(path))
    draw()
    open_s, glances_s, time_s = time.process_time() - start_s, [], 0.0
    places = {cap.key.command: centre_of(cap.key) for cap in keyboard.view().caps}
    for word in ["", *paths_of(chance.sample(common, WORDS))]:
        for command in [*word, *["accept"] * 3]:
            point, slowest_s = places[command] + complex(chance.gauss(0, 20), chance.gauss(0, 20)), 0.0
            for _ in range(FRAMES_A_LOOK):
                time_s, start_s = time_s + FRAME_S, time.process_time()
                keyboard.update(Sample(time_s, 0, "tracking", 1.0, False, point.real, point.imag))
                slowest_s = max(slowest_s, time.process_time() - start_s)
            start_s = time.process_time()
            draw()
            glances_s += [slowest_s + time.process_time() - start_s] * (command != "accept")
    memory = {"added_mb": memory_mb("VmRSS") - before_mb, "peak_mb": memory_mb("VmHWM") - before_mb}
    return {"load_s": load_s, "open_s": open_s, "glances_s": glances_s} | memory


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["GAZELET_HOME"] = folder
        print(json.dumps(main(sys.argv[1], Path(folder) / "words")))
