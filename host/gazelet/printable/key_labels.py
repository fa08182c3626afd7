"""The second page: labels for the keys that a device has in the air above the screen."""

from gazelet.printable.pen import GREY, PALE, Pen
from gazelet_firmware.pointer.keys import keys_above

NAMES = {"right": "Right click", "double": "Double click"}
WIDTH_MM, HEIGHT_MM, GAP_MM = 50.0, 40.0, 8.0  # five fit over a 12-inch screen
COLUMNS = 3
SKETCH_WIDTH_MM, SKETCH_HEIGHT_MM = 120, 68

_STEPS = (
    "These are for a gazelet device that works alone, with no program on the computer. "
    "With <font face='Courier'>gazelet mouse</font> you do not need them.<br/><br/>"
    "Cut them out, and stick them in order on a piece of stiff card behind the screen. Give each a fifth of "
    "the screen's width. Put the dots a quarter of the screen's height above the picture's top edge, and "
    "leave the camera's view clear. To choose a key, rest your gaze on its dot."
)


def draw_labels(pen: Pen, left: float, top: float) -> None:
    top = pen.paragraph(left, top, -2 * left, "<b>Keys above the screen</b>", 16)
    top = pen.paragraph(left, top - 2, -2 * left, _STEPS, 11) - GAP_MM
    keys = keys_above(SKETCH_WIDTH_MM, SKETCH_HEIGHT_MM)
    for place, key in enumerate(keys):
        name = NAMES.get(key.command, key.command.capitalize())
        row, column = divmod(place, COLUMNS)
        with pen.at((column - 1) * (WIDTH_MM + GAP_MM), top - HEIGHT_MM / 2 - row * (HEIGHT_MM + GAP_MM)):
            _draw_label(pen, place + 1, name)
        with pen.at((key.left + key.right - SKETCH_WIDTH_MM) / 2, -45 + SKETCH_HEIGHT_MM / 4):
            pen.disc((0, 0), 1.2)
            pen.label(0, 5, f"{place + 1}. {name}", 0.5)
    with pen.at(0, -45):
        _draw_screen(pen)


def _draw_label(pen: Pen, number: int, name: str) -> None:
    x, y = WIDTH_MM / 2, HEIGHT_MM / 2
    pen.line([(-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)], 0.4, GREY)
    pen.label(2 - x, y - 4, f"{number}", grey=GREY)
    pen.disc((0, 5), 4)
    pen.label(0, -10, name, 0.5, size_pt=22)


def _draw_screen(pen: Pen) -> None:
    """From the middle of its top edge."""
    x, rise = SKETCH_WIDTH_MM / 2, SKETCH_HEIGHT_MM / 4
    pen.box(x, -SKETCH_HEIGHT_MM, 0, PALE)
    pen.label(0, -SKETCH_HEIGHT_MM / 2, "The screen", 0.5)
    pen.line([(x + 1, 0), (x + 3, 0), (x + 3, rise), (x + 1, rise)], 0.15)
    pen.paragraph(x + 5, rise - 4, 22, "A quarter of its height", 8)
