"""A true-scale page of both strips and their steps, then the keys' labels. Places count from the centre.

It all lies within the margins of both A4 and Letter, so either file prints on either paper.
"""

import io
import math

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from gazelet.printable import net
from gazelet.printable.key_labels import draw_labels
from gazelet.printable.pen import BLACK, FAINT, GREY, PALE, WHITE, Pen
from gazelet_firmware.formats import strip_dimensions as card

PAPERS = {"a4": A4, "letter": LETTER}
LEFT, RIGHT, TOP = -90.0, 90.0, 126.0
# The middle of each strip's top edge, and the ruler's zero.
FLAT_TOP = -53.0
MARKED_AT, FLAT_AT, RULER_AT = (0.0, -20.0), (0.0, FLAT_TOP), (-10.0, 107.0)
RULER_MM = 100
ABOVE_PUPILS_MM = 20
_AWAY_DASHES, _TOWARD_DASHES = (1.6, 0.8), (0.35, 0.65)
_LINE_MM = 0.4  # The piece is painted over its outline, and the bands and flag over their folds.

_STEPS = (
    "<b>Cut</b> along the inside of the grey line, so that none of it is left. Cut the ends of the strip "
    "square, exactly where the black bands stop. The flat strip is then finished.",
    "<b>Score</b> the dashed and dotted lines with a ruler and a dry pen, and crease them. Crease neither "
    "the bands nor the flag.",
    "<b>Fold</b> the ramp toward you. Fold the flag, roof and back away from you, as in the side view.",
    "<b>Glue</b> the blank side of the shaded tongue behind the bands. The shading starts level with "
    "their top edge.",
    "<b>Brace</b> it: fold both walls down, tuck their flaps in, and glue those to the inside of the ramp. "
    "Stand the two ribs up at the back. The mark must not move when you shake the strip.",
    f"<b>Wear</b> it taped to your spectacles at both ends: level, upright, unbent, and with its bottom edge "
    f"about {ABOVE_PUPILS_MM} mm above your pupils. Keep hair and tape off its front. Then run "
    "<font face='Courier'>gazelet calibrate</font>.",
)


def make_pdf(paper: str) -> bytes:
    content, (width, height) = io.BytesIO(), PAPERS[paper]
    canvas = Canvas(content, pagesize=(width, height), invariant=True)
    canvas.setTitle("gazelet strip")
    canvas.setViewerPreference("PrintScaling", "None")
    canvas.setViewerPreference("Duplex", "Simplex")
    pen = Pen(canvas)
    with pen.at(width / 2 / mm, height / 2 / mm):
        _write_instructions(pen)
        for place, draw in (
            (RULER_AT, _draw_ruler),
            (MARKED_AT, _draw_marked_strip),
            (FLAT_AT, _draw_flat_strip),
            ((74.0, 48.0), _draw_side_view),
            ((-70.0, 70.0), _draw_wearer),
            ((LEFT, 8.0), _draw_key),
        ):
            with pen.at(*place):
                draw(pen)
    canvas.showPage()
    with pen.at(width / 2 / mm, height / 2 / mm):
        draw_labels(pen, LEFT, TOP)
    canvas.save()
    return content.getvalue()


def _write_instructions(pen: Pen) -> None:
    top = pen.paragraph(LEFT, TOP, 70, "<b>gazelet strip</b>", 16)
    pen.paragraph(
        LEFT,
        top - 1,
        74,
        "Print at <b>100% (actual size)</b> on matt white card, 160 to 250 g/m². "
        f"The ruler must measure {RULER_MM} mm. If it does not, turn off <i>fit to page</i> and print again.",
    )
    top = FLAT_TOP - card.HEIGHT_MM - 6
    for number, step in enumerate(_STEPS, 1):
        pen.paragraph(LEFT, top, 5, f"{number}.")
        top = pen.paragraph(LEFT + 5, top, RIGHT - LEFT - 5, step) - 0.8


def _draw_ruler(pen: Pen) -> None:
    pen.line([(0, 5), (RULER_MM, 5)])
    for place in range(RULER_MM + 1):
        pen.line([(place, 5), (place, 9 if place % 10 == 0 else 8 if place % 5 == 0 else 7)], 0.15)
    for place in range(0, RULER_MM + 1, 10):
        pen.label(place, 11, f"{place}" if place else "0 mm", 0.5)
    for quarter in range(int(RULER_MM / 25.4 * 4) + 1):
        pen.line([(quarter * 6.35, 5), (quarter * 6.35, 3 if quarter % 4 else 1.5)], 0.15)
        if quarter and quarter % 4 == 0:
            pen.label(quarter * 6.35, -0.5, f"{quarter // 4} in", 0.5)


def _draw_outline(pen: Pen, outline: list[net.Point]) -> None:
    pen.line([*outline, *outline[:2]], 2 * _LINE_MM, GREY)
    pen.fill(outline, WHITE)


def _draw_bands(pen: Pen) -> None:
    pen.box(card.WIDTH_MM / 2, -card.HEIGHT_MM, 0, WHITE)
    for band in (1, 3):
        pen.box(card.WIDTH_MM / 2, -(band + 1) * card.BAND_MM, -band * card.BAND_MM, BLACK)


def _draw_flat_strip(pen: Pen) -> None:
    _draw_outline(pen, net.FLAT_OUTLINE)
    _draw_bands(pen)
    pen.label(-card.WIDTH_MM / 2, 3, "Flat strip: no folding, but less accurate when the head turns")


def _draw_marked_strip(pen: Pen) -> None:
    _draw_outline(pen, net.MARKED_OUTLINE)
    pen.box(net.HALF_TAB, net.BACK_END, net.TONGUE_END, PALE)
    for folds, dashes in ((net.FOLDS_AWAY, _AWAY_DASHES), (net.FOLDS_TOWARD, _TOWARD_DASHES)):
        for fold in folds:
            pen.line(fold, _LINE_MM, GREY, dashes)
    _draw_bands(pen)
    pen.box(net.HALF_TAB, net.RAMP_END, net.FLAG_END, WHITE)
    pen.disc(net.MARK, card.MARK_RADIUS_MM)

    # Names stay off the parts that face the camera, and are faint on those that it may glimpse.
    pen.label(-card.WIDTH_MM / 2, 3, "Strip with a raised mark: the better one")
    pen.label(net.HALF_TAB + 2, net.RAMP_END / 2, "ramp")
    pen.label(net.HALF_TAB + 2, net.MARK_Y - 2, "flag")
    pen.label(net.HALF_TAB + net.RIB + 2, net.BACK_END, "rib")
    pen.label(0, net.BACK_END + net.TONGUE / 2, "tongue", 0.5)
    pen.label(0, (net.ROOF_END + net.BACK_END) / 2, "back", 0.5)
    middle = (net.FLAG_END + net.ROOF_END) / 2
    pen.label(0, middle, "roof", 0.5, FAINT)
    flap_x, flap_y = net.beside_wall(net.RAMP / 2, net.FLAP + 4)
    for side in (-1, 1):
        pen.label(side * (net.HALF_TAB + 11), middle, "wall", 0.5, FAINT)
        pen.label(side * flap_x, flap_y, "flap", 0.5)


def _draw_side_view(pen: Pen) -> None:
    """From the strip's top edge, with the camera to the left."""
    reach, rise, top = card.MARK_RAISE_MM, card.RAMP_RISE_MM, net.BOX_HEIGHT
    box = [(0.0, 0.0), (-reach, rise), (-reach, top), (0.0, top)]
    pen.fill(box, PALE)
    pen.fill([(0.6, top), (net.RIB, top - 2 * net.RIB), (net.RIB, -net.TONGUE), (0.6, -net.TONGUE)], PALE)
    pen.line([(0, -card.HEIGHT_MM), *box[:3], (0.6, top), (0.6, -net.TONGUE)], 0.35)
    middle, radius = top - card.FLAG_MM / 2, card.MARK_RADIUS_MM
    pen.line([(-reach - 0.4, middle - radius), (-reach - 0.4, middle + radius)], 0.9)
    for band in (1, 3):
        pen.line([(-0.4, -band * card.BAND_MM), (-0.4, -(band + 1) * card.BAND_MM)], 0.9)
    pen.label(-reach / 2, top + 9, "Side view, true size", 0.5)
    pen.label(-reach / 2, top + 2.5, f"roof, {reach:g} mm", 0.5)
    pen.label(-reach - 2, middle, "flag", 1)
    pen.label(-reach / 2 - 2, rise / 2 - 2, "ramp", 1)
    pen.label(-reach / 2 + 1, middle - 3, "wall", 0.5)
    pen.label(-2.5, -card.HEIGHT_MM / 2, "bands", 1)
    pen.label(net.RIB + 1, top / 2 + 2, "back")
    pen.label(net.RIB + 1, top / 2 - 2, "and ribs")
    pen.label(net.RIB + 1, -net.TONGUE / 2, "tongue")
    pen.label(-reach / 2, -card.HEIGHT_MM - 4, "The camera is to the left", 0.5, GREY)


def _draw_wearer(pen: Pen) -> None:
    """From the front, at a quarter of true size."""
    scale = 0.25
    half_width, height, band = scale * card.WIDTH_MM / 2, scale * card.HEIGHT_MM, scale * card.BAND_MM
    half_tab, top, eyes_y = scale * net.HALF_TAB, scale * net.BOX_HEIGHT, -height - scale * ABOVE_PUPILS_MM
    turns = [step * math.tau / 40 for step in range(41)]
    for x in (-8.0, 8.0):
        pen.line(
            [(x + 6.5 * math.cos(turn), eyes_y + 0.6 + 4.6 * math.sin(turn)) for turn in turns], 0.4, GREY
        )
        pen.line([(x + 3.5 * math.cos(turn), eyes_y + 1.5 * math.sin(turn)) for turn in turns], 0.15)
        pen.disc((x, eyes_y), 1.3)
    pen.line([(-1.7, eyes_y + 2), (1.7, eyes_y + 2)], 0.4, GREY)
    _draw_outline(pen, net.mirrored([(half_width, -height), (half_width, 0), (half_tab, 0), (half_tab, top)]))
    for index in (1, 3):
        pen.box(half_width, -(index + 1) * band, -index * band, BLACK)
    pen.disc((0, top - half_tab), scale * card.MARK_RADIUS_MM)
    x = half_width + 1
    pen.line([(x, -height), (x + 1.5, -height), (x + 1.5, eyes_y), (x - 3, eyes_y)], 0.15)
    pen.label(x + 2.5, (eyes_y - height) / 2, f"{ABOVE_PUPILS_MM} mm")
    pen.label(0, top + 5, "As it is worn", 0.5)


def _draw_key(pen: Pen) -> None:
    key = (("cut", ()), ("fold away from you", _AWAY_DASHES), ("fold toward you", _TOWARD_DASHES))
    for row, (meaning, dashes) in enumerate(key):
        pen.line([(0, -4.5 * row), (9, -4.5 * row)], _LINE_MM, GREY, dashes)
        pen.label(11, -4.5 * row, meaning)
