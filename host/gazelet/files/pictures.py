"""Picture files as 8-bit arrays, upright. Their size is checked from the header, before any decoding."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from gazelet.errors import GazeletError
from gazelet.records.frames import MAX_SIDE_PX, Image, require_size

MAX_PICTURE_BYTES = 2**29
OPENCV_FORMATS = ("JPEG", "MPO", "PNG", "PPM", "BMP")  # it decodes these faster than Pillow
SENSOR_MAXIMA = (2**10 - 1, 2**12 - 1, 2**16 - 1)

warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)  # our own limit is lower
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # its warnings would bury our messages


@contextmanager
def open_picture(path: Path) -> Iterator[Any]:
    """Pillow's image, not yet decoded. Any failure in the block becomes a message that names the file."""
    try:
        if path.stat().st_size > MAX_PICTURE_BYTES:
            raise GazeletError(f"The file is larger than {MAX_PICTURE_BYTES >> 20} MB. Scale it down.")
        with PIL.Image.open(path) as image:
            yield image
    except PIL.Image.DecompressionBombError as error:
        raise GazeletError(f"Cannot read {path}: Scale it to at most {MAX_SIDE_PX} px a side.") from error
    except GazeletError as error:
        raise GazeletError(f"Cannot read {path}: {error}") from error
    except (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, cv2.error) as error:
        cause = getattr(error, "strerror", None) or "It is damaged, or not a known kind of picture"
        raise GazeletError(f"Cannot read {path}: {cause}. Replace it with a PNG or JPEG.") from error


def read_picture(path: Path, *, colour: bool = False) -> Image:
    """Grey, or RGB."""
    with open_picture(path) as image:
        return decode(image, colour=colour)


def decode(image: Any, *, colour: bool = False) -> Image:
    """The page that an open picture is at."""
    require_size(*image.size)
    white = image.tile[0].args[-1] if image.format == "PPM" and image.tile[0].codec_name == "ppm" else None
    pixels: Any
    if image.format in OPENCV_FORMATS:
        mode = (cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE) | cv2.IMREAD_ANYDEPTH
        if (pixels := cv2.imdecode(np.fromfile(image.filename, np.uint8), mode)) is None:
            raise ValueError("undecodable")
        pixels = pixels[..., ::-1] if colour else pixels
    elif image.mode.startswith("I"):
        pixels = np.dstack([image] * 3) if colour else np.asarray(image)
    else:
        pixels = np.asarray(PIL.ImageOps.exif_transpose(image).convert("RGB" if colour else "L"))
    if white or pixels.dtype != np.uint8:
        # Cameras store their 10 or 12 bits in 16 without scaling them, and only a PGM says so.
        white = white or next((most for most in SENSOR_MAXIMA if most >= pixels.max()), pixels.max())
        pixels = np.rint(pixels * (255 / white))
    return np.asarray(pixels, np.uint8)
