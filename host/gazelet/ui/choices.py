"""A row of large keys along the bottom of the window, chosen by eye."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF

from gazelet.records.sample import Sample, reading_of
from gazelet.screen import Screen
from gazelet.ui.canvas import ACCENT, CARD, FAINT, MUTED, Canvas, around
from gazelet_firmware.pointer.controller import Pointer
from gazelet_firmware.pointer.keys import Key

KEY_WIDTH, KEY_TOP = 0.24, 0.8  # of the screen
BEYOND = 1.08  # gaze that falls just under the screen still counts
DWELL_S = 1.5  # longer than reading a label takes


class Choices:
    def __init__(self, labels: Sequence[str], screen: Screen, centre: float = 0.5) -> None:
        self.labels = labels
        self._screen = screen
        self._pointer = pointer = Pointer(screen.width_px, screen.height_px)
        pointer.options.dwell_s = DWELL_S
        step = KEY_WIDTH * screen.width_px
        left = centre * screen.width_px - len(labels) * step / 2
        top, bottom = KEY_TOP * screen.height_px, BEYOND * screen.height_px
        pointer.keys = [
            Key(label, left + place * step, top, left + (place + 1) * step, bottom)
            for place, label in enumerate(labels)
        ]

    @property
    def considering(self) -> bool:
        return self._pointer.key is not None

    def feed(self, samples: Sequence[Sample]) -> str | None:
        for sample in samples:
            self._pointer.paused = False  # its gesture for pausing means nothing here
            self._pointer.update(reading_of(sample))
            if self._pointer.key and self._pointer.chosen == self._pointer.key.command:
                return self._pointer.chosen
        return None

    def paint(self, canvas: Canvas, notes: dict[str, str]) -> None:
        for key in self._pointer.keys:
            box = canvas.page.box_of(key, self._screen).adjusted(16, 20, -16, 0)
            box.setBottom(canvas.page.whole.bottom() - 36)
            looked_at = key is self._pointer.key
            paint_key(canvas, box, key.command, notes.get(key.command, ""), looked_at)
            if looked_at:
                track = QRectF(box.x() + 30, box.bottom() - 26, box.width() - 60, 10)
                canvas.bar(track, self._pointer.progress)


def numbers_to(count: int) -> str:
    return f"{', '.join(map(str, range(1, count)))} or {count}"


def paint_key(canvas: Canvas, box: QRectF, label: str, note: str, lit: bool) -> None:
    canvas.box(box, CARD, ACCENT if lit else FAINT, 5 if lit else 2)
    width = box.width() - 32
    canvas.text(around(box.center() - QPointF(0, 20 * bool(note)), width, 52), label, 36, bold=True)
    canvas.text(around(box.center() + QPointF(0, 24), width, 38), note, 26, MUTED)
