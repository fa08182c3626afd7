"""Drawing on a PDF page in millimetres."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from gazelet.printable.net import Point

BLACK, GREY, FAINT, PALE, WHITE = 0.0, 0.55, 0.72, 0.88, 1.0


class Pen:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas

    @contextmanager
    def at(self, x: float, y: float) -> Iterator[None]:
        self._canvas.saveState()
        self._canvas.translate(x * mm, y * mm)
        yield
        self._canvas.restoreState()

    def line(
        self, points: Sequence[Point], width: float = 0.2, grey: float = BLACK, dashes: Sequence[float] = ()
    ) -> None:
        self._canvas.setLineWidth(width * mm)
        self._canvas.setLineJoin(1)
        self._canvas.setStrokeGray(grey)
        self._canvas.setDash([length * mm for length in dashes])
        self._trace(points, filled=False)

    def fill(self, points: Sequence[Point], grey: float) -> None:
        self._canvas.setFillGray(grey)
        self._trace(points, filled=True)

    def box(self, half_width: float, bottom: float, top: float, grey: float) -> None:
        self.fill([(-half_width, bottom), (half_width, bottom), (half_width, top), (-half_width, top)], grey)

    def disc(self, centre: Point, radius: float, grey: float = BLACK) -> None:
        self._canvas.setFillGray(grey)
        x, y = centre
        self._canvas.circle(x * mm, y * mm, radius * mm, stroke=0, fill=1)

    def label(
        self, x: float, y: float, text: str, align: float = 0.0, grey: float = BLACK, size_pt: float = 8
    ) -> None:
        """`align` is the share of the text that lies left of x."""
        self._canvas.setFillGray(grey)
        self._canvas.setFont("Helvetica", size_pt)
        left = x * mm - align * self._canvas.stringWidth(text)
        self._canvas.drawString(left, y * mm - size_pt * 5 / 16, text)

    def paragraph(self, x: float, top: float, width: float, markup: str, size_pt: float = 9) -> float:
        """Returns the place of its bottom."""
        paragraph = Paragraph(markup, ParagraphStyle("plain", fontSize=size_pt, leading=1.25 * size_pt))
        _, height = paragraph.wrap(width * mm, 1e6)
        bottom = top - height / mm
        paragraph.drawOn(self._canvas, x * mm, bottom * mm)
        return bottom

    def _trace(self, points: Sequence[Point], *, filled: bool) -> None:
        path = self._canvas.beginPath()
        for index, (x, y) in enumerate(points):
            (path.lineTo if index else path.moveTo)(x * mm, y * mm)
        self._canvas.drawPath(path, stroke=not filled, fill=filled)
