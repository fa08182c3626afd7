"""Writes a gaze log of made-up reading and looking about, for timing and for pictures of the report.

python tools/synthetic_log.py LOG.csv SECONDS RATE_HZ
"""

import random
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from gazelet.records.events import Marker
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.storage.log_writer import LogWriter

SCREEN = Screen(1920, 1080, 531, 299)
NOISE_PX = 7.0
OFFSET_PX = 22.0


def looks(chance: random.Random) -> Iterator[tuple[float, float, float, str]]:
    """Place, duration and marker."""
    for x, y in ((960, 540), (190, 110), (1730, 970), (1730, 110), (190, 970)):
        yield x, y, 1.2, f"target {x} {y}"
    while True:
        yield 400, 140, 0.3, "page"
        for line in range(4):
            for word in range(5):
                yield 220 + 170 * word + chance.gauss(0, 25), 340 + 140 * line, chance.uniform(0.15, 0.4), ""
        for _ in range(6):
            yield chance.gauss(1480, 110), chance.gauss(520, 130), chance.uniform(0.2, 0.8), ""


def write_log(path: Path, seconds: float, rate_hz: float) -> None:
    chance, count, blink_s = random.Random(0), 0, 3.0
    with closing(LogWriter(path, SCREEN, None, None, live=False, lens_known=True)) as writer:
        for x, y, duration_s, text in looks(chance):
            if count >= seconds * rate_hz:
                return
            if text:
                writer.send(Marker(count / rate_hz, text))
            for _ in range(round(duration_s * rate_hz)):
                count += 1
                time_s = count / rate_hz + chance.gauss(0, 0.0003)
                if time_s > blink_s:
                    writer.send(Sample(time_s, count, "blink"))
                    blink_s += chance.uniform(2, 8) * (time_s > blink_s + 0.12)
                elif chance.random() > 0.002:
                    at = chance.gauss(x + OFFSET_PX, NOISE_PX), chance.gauss(y, NOISE_PX)
                    head = [chance.gauss(mean, 1) for mean in (260, 240, 380, 240, 600, 0, 0, 0)]
                    writer.send(Sample(time_s, count, "tracking", 0.9, False, *at, *at, *head))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    write_log(Path(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3]))
