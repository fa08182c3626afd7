"""gazelet's icon: an eye, with the dwell ring for its iris."""

import io
from pathlib import Path

from PIL import Image, ImageDraw

from gazelet.files.atomic import write_atomically

SIDE_PX = 256
BLUE, WHITE, AMBER, BLACK = "#1668c7", "#ffffff", "#ffc247", "#161c24"


def save_icon(path: Path) -> None:
    """As PNG, ICO or ICNS, by its suffix."""
    picture = Image.new("RGBA", (1000, 1000))  # Pillow smooths no edges, so it is drawn large and shrunk
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((40, 40, 960, 960), 200, BLUE)
    lid = [(x, 240 * (1 - (x / 400) ** 2)) for x in range(-400, 400, 8)]
    pen.polygon([(500 + side * x, 500 + side * y) for side in (1, -1) for x, y in lid], WHITE)
    pen.circle((500, 500), 200, BLUE)
    pen.arc((325, 325, 675, 675), -90, 170, AMBER, 55)
    pen.circle((500, 500), 90, BLACK)
    content = io.BytesIO()
    picture.resize((SIDE_PX, SIDE_PX), Image.Resampling.LANCZOS).save(content, path.suffix[1:])
    write_atomically(path, content.getvalue())
