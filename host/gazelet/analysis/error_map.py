"""A picture of where gaze fell around each target."""

from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from gazelet.analysis.evaluation import Evaluation, Point
from gazelet.files.atomic import replacing

SCREEN_SIDE_PX = 960
BORDER_PX = 40
HEADING_PX = 70
SUBPIXEL_BITS = 4
# Blue, green, red.
PAGE, SCREEN, INK, FAINT = (244, 242, 240), (255, 255, 255), (50, 42, 36), (190, 184, 178)
GAZE, MISS = (200, 130, 30), (30, 90, 225)


def save_error_map(path: Path, evaluation: Evaluation, heading: str) -> None:
    screen = evaluation.screen
    scale = SCREEN_SIDE_PX / max(screen.size_px)
    width, height = round(screen.width_px * scale), round(screen.height_px * scale)
    top = BORDER_PX + HEADING_PX
    picture = np.full((top + height + BORDER_PX, SCREEN_SIDE_PX + 2 * BORDER_PX, 3), PAGE, np.uint8)
    cv2.rectangle(picture, (BORDER_PX, top), (BORDER_PX + width, top + height), SCREEN, cv2.FILLED)
    cv2.rectangle(picture, (BORDER_PX, top), (BORDER_PX + width, top + height), FAINT)

    def at(point: Point) -> tuple[int, int]:
        x, y = np.clip((BORDER_PX + point[0] * scale, top + point[1] * scale), -1e5, 1e5)
        return round(x * 2**SUBPIXEL_BITS), round(y * 2**SUBPIXEL_BITS)

    def circle(point: Point, radius_px: float, colour: tuple[int, int, int], thickness: int) -> None:
        radius = round(radius_px * 2**SUBPIXEL_BITS)
        cv2.circle(picture, at(point), radius, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)

    for result in evaluation.targets:
        for gaze in result.gazes:
            circle(gaze, 1.8, GAZE, cv2.FILLED)
        circle(result.target, 11, INK, 2)
        if result.gazes:
            centre = fmean(x for x, _ in result.gazes), fmean(y for _, y in result.gazes)
            cv2.line(picture, at(result.target), at(centre), MISS, 2, cv2.LINE_AA, SUBPIXEL_BITS)
    legend = "Rings: targets.  Dots: each frame's gaze.  Lines: from a target to its mean gaze."
    for text, y, size in ((heading, 52, 0.75), (legend, 86, 0.55)):
        cv2.putText(picture, text, (BORDER_PX, y), cv2.FONT_HERSHEY_DUPLEX, size, INK, 1, cv2.LINE_AA)
    tags = PngImagePlugin.PngInfo()
    tags.add_text("Software", "gazelet")  # by which a later run knows that it may replace the file
    with replacing(path) as file:
        Image.fromarray(picture[..., ::-1]).save(file, "png", pnginfo=tags)
