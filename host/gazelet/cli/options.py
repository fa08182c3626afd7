"""Options that several commands share."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from gazelet.errors import GazeletError
from gazelet.files.json_document import MAX_SCREEN_PX
from gazelet.screen import Screen
from gazelet_firmware.formats.method_table import METHODS
from gazelet_firmware.formats.reading import EYE_CHOICES

SOURCES = "A port or URL, usb[:SERIAL], webcam[:N], picamera, sim[:SEED], a video, a recording or a folder."


def one_of(choices: Sequence[str]) -> Callable[[str | None], str | None]:
    def check(value: str | None) -> str | None:
        if value is not None and value not in choices:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}.")
        return value

    return check


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter(f"{value} is not a positive number.")
    return value


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a number of seconds.")
    return value


SourceOption = Annotated[
    str | None, typer.Option("--source", help=f"{SOURCES} Left out: the plugged-in device.")
]
ProfileOption = Annotated[
    str | None, typer.Option("--profile", help="A profile's name or file. Left out: the current one.")
]
MethodOption = Annotated[
    str | None,
    typer.Option(
        "--method", callback=one_of(METHODS), help=f"{', '.join(METHODS)}. Left out: the profile's, or strip."
    ),
]
EyesOption = Annotated[
    str | None,
    typer.Option(
        "--eyes",
        callback=one_of(EYE_CHOICES),
        help="auto, or only the left or right eye of the camera's picture.",
    ),
]
ScreenOption = Annotated[str | None, typer.Option("--screen", metavar="WxH", help="The screen in pixels.")]
ScreenMmOption = Annotated[
    str | None, typer.Option("--screen-mm", metavar="WxH", help="Its lit area in millimetres.")
]
DistanceOption = Annotated[
    float | None, typer.Option("--distance-mm", callback=positive, help="From the eyes to the screen.")
]
SecondsOption = Annotated[
    float | None, typer.Option("--seconds", callback=positive, help="Stop after this long.")
]
MonitorOption = Annotated[
    str | None,
    typer.Option("--monitor", help="Its name, or its number from the left. Left out: the calibrated one."),
]
OffsetOption = Annotated[
    float | None,
    typer.Option("--offset", callback=finite, help="The video's time minus its table's, in seconds."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
PacedOption = Annotated[bool, typer.Option("--paced", help="A helper starts each target with Enter.")]
StillHeadOption = Annotated[bool, typer.Option("--still-head", help="Ask for no head movement.")]


def choose_screen(size_px: str | None, size_mm: str | None, known: Screen | None) -> Screen:
    """What the options leave out comes from the `known` screen, unless they describe another."""
    if size_px:
        width, height = _size("--screen", size_px, r"\d+", "1920x1080")
        if not known or known.size_px != (width, height):
            known = Screen(int(width), int(height))
    if not known:
        raise GazeletError("The screen's size is not known. Give it in pixels, like --screen 1920x1080.")
    if size_mm:
        return Screen(*known.size_px, *_size("--screen-mm", size_mm, r"\d+\.?\d*", "531x299"))
    return known


def _size(option: str, text: str, number: str, example: str) -> tuple[float, float]:
    match = re.fullmatch(rf"\s*({number})\s*[xX\N{{MULTIPLICATION SIGN}}]\s*({number})\s*", text)
    if not match or not all(0 < float(side) <= MAX_SCREEN_PX for side in match.groups()):
        raise GazeletError(f"{option} is {text!r}. Write the width and height like {example}.")
    return float(match[1]), float(match[2])
