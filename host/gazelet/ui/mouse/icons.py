"""The palette's pictures, as strokes in a square from -10 to 10."""

import math

from PySide6.QtCore import QPointF

from gazelet.ui.canvas import Canvas

Stroke = list[tuple[float, float]]


def _arc(x: float, y: float, radius: float, start_deg: int = 0, end_deg: int = 360) -> Stroke:
    angles = map(math.radians, range(start_deg, end_deg + 1, 15))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def _turned(stroke: Stroke, *quarters: int) -> list[Stroke]:
    turned = ([complex(x, y) * 1j**quarter for x, y in stroke] for quarter in quarters)
    return [[(point.real, point.imag) for point in points] for points in turned]


_MOUSE: list[Stroke] = [
    [*_arc(0, -3, 7, 180, 360), *_arc(0, 3, 7, 0, 180), (-7, -3)],
    [(-7, -1), (7, -1)],
    [(0, -10), (0, -1)],
]
_LEFT_BUTTON = [*_arc(0, -3, 7, 180, 270), (0, -1), (-7, -1)]
_ARROW: Stroke = [(0, 0), (0, -10), (-3, -7), (0, -10), (3, -7)]
_CROSS: Stroke = [(-7, -7), (7, 7)]
_POWER: list[Stroke] = [_arc(0, 1, 9, -60, 240), [(0, -10), (0, 0)]]
_PAGE: Stroke = [(0, -5), (4, -8), (10, -8), (10, 6), (4, 6), (0, 9), (0, -5)]
_KNOBS: list[Stroke] = [[(-4, -9), (-4, -5)], [(4, -2), (4, 2)], [(-2, 5), (-2, 9)]]
_DOTS = [_arc(x, y, 1.3) for x in (-8, 0, 8) for y in (-8, 0, 8)]

STROKES: dict[str, list[Stroke]] = {
    "left": _MOUSE,
    "right": _MOUSE,
    "double": [*_MOUSE, _arc(0, -3, 10, 195, 255), _arc(0, -3, 13, 195, 255)],
    "drag": _turned(_ARROW, 0, 1, 2, 3),
    "scroll": [*_turned([(-6, -4), (0, -10), (6, -4)], 0, 2), _arc(0, 0, 1)],
    "zoom": [_arc(-2, -2, 7), [(3, 3), (9, 9)], [(-5, -2), (1, -2)], [(-2, -5), (-2, 1)]],
    "move": _turned([(-9, -4), (9, -4), (5, -8)], 0, 2),
    "recenter": [_arc(0, 0, 7), _arc(0, 0, 1), *_turned([(0, -10), (0, -5)], 0, 1, 2, 3)],
    "calibrate": _DOTS,
    "start": _DOTS,
    "keyboard": [
        [(-11, -7), (11, -7), (11, 7), (-11, 7), (-11, -7)],
        [(-5, 3), (5, 3)],
        *(_arc(x, -2, 0.4) for x in (-6, -2, 2, 6)),
    ],
    "call": [[(-9, 6), (-6, 2), *_arc(0, -3, 6, 180, 360), (6, 2), (9, 6), (-9, 6)], _arc(0, 8, 2, 0, 180)],
    "read": [_PAGE, [(-x, y) for x, y in _PAGE]],
    "settings": [[(-9, -7), (9, -7)], [(-9, 0), (9, 0)], [(-9, 7), (9, 7)], *_KNOBS],
    "sounds": [[(-9, -3), (-5, -3), (0, -8), (0, 8), (-5, 3), (-9, 3), (-9, -3)], _arc(1, 0, 7, -45, 45)],
    "sooner": [_arc(0, 0, 9), [(0, -6), (0, 0), (3, -3)]],
    "later": [_arc(0, 0, 9), [(0, -6), (0, 0), (-4, 4)]],
    "slower": [[(-7, -3), (0, 4), (7, -3)]],
    "faster": [[(-7, y), (0, y + 7), (7, y)] for y in (-9, -3, 3)],
    "set up": [_arc(0, -3, 7), _arc(0, -3, 2.5), [(0, 4), (0, 9)], [(-6, 9), (6, 9)]],
    "leave": _POWER,
    "quit": _POWER,
    "close": _turned(_CROSS, 0, 1),
}
FILLS: dict[str, list[Stroke]] = {
    "left": [_LEFT_BUTTON],
    "right": [[(-x, y) for x, y in _LEFT_BUTTON]],
    "double": [_LEFT_BUTTON],
    "pause": _turned([(-6, -8), (-3, -8), (-3, 8), (-6, 8)], 0, 2),
    "resume": [[(-5, -8), (8, 0), (-5, 8)]],
}


def draw_icon(canvas: Canvas, name: str, centre: QPointF, size: float, colour: str) -> None:
    for shapes, fill in ((STROKES, ""), (FILLS, colour)):
        for stroke in shapes.get(name, []):
            canvas.line((centre + QPointF(x, y) * (size / 20) for x, y in stroke), colour, size / 13, fill)
