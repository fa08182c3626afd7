"""The report's pictures, as inline SVG. Maps are drawn in screen pixels."""

import base64
from collections.abc import Sequence
from html import escape
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from gazelet.analysis.regions import Region
from gazelet.analysis.report.quality import spans_s
from gazelet.errors import GazeletError
from gazelet.files.pictures import read_picture
from gazelet.records.events import Event
from gazelet.screen import Screen
from gazelet.storage.gaze_log import GazeLog, Numbers

HEAT_CELLS = 320  # along the screen's longer side
HEAT_BLUR = 0.016  # of that side, which is about a degree
MAX_BACKDROP_PX = 1920
TIMELINE_BINS = 400
MAX_TIMELINE_MARKERS = 200
HISTOGRAM_BINS = 45
MAX_PATH_FIXATIONS = 50
MAX_LEGEND_NAMES = 24
REGION_COLOURS = ("#0b7a55", "#c2410c", "#7e22ce", "#0e7490", "#be185d", "#4d7c0f", "#92400e", "#334155")


def backdrop(path: Path, screen: Screen) -> str:
    """A screenshot as a data URL. It may be scaled, but must show the whole screen."""
    image: MatLike = np.ascontiguousarray(read_picture(path, colour=True)[..., ::-1])
    height, width = image.shape[:2]
    if abs(width * screen.height_px / (height * screen.width_px) - 1) > 0.02:
        raise GazeletError(
            f"{path} is {width} x {height} px and the screen {screen.width_px} x {screen.height_px}, so gaze "
            "would be misplaced on it. Take a screenshot of that whole screen."
        )
    if (scale := MAX_BACKDROP_PX / max(width, height)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return _data_url(image, "jpeg")


def places_of(fixations: Sequence[Event]) -> Numbers:
    return np.array([(each.x_px, each.y_px) for each in fixations]).reshape(-1, 2)


def heat_map(screen: Screen, places: Numbers, regions: Sequence[Region], cells: int = HEAT_CELLS) -> str:
    """Each fixation's place counts once, however long it lasted."""
    size_px = np.array([screen.height_px, screen.width_px])
    bins = np.ceil(size_px * cells / size_px.max()).astype(int)
    heat, _, _ = np.histogram2d(places[:, 1], places[:, 0], bins, [(0, side) for side in size_px])
    blurred = cv2.GaussianBlur(heat, (0, 0), HEAT_BLUR * cells, borderType=cv2.BORDER_CONSTANT)
    level = np.sqrt(blurred / (blurred.max() or 1))  # The root keeps one peak from hiding the rest.
    colour = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_PLASMA)
    opacity = (210 * np.clip(3 * level - 0.2, 0, 1)).astype(np.uint8)
    url = _data_url(np.dstack([colour, opacity]), "png")
    image = f'<image width="100%" height="100%" preserveAspectRatio="none" href="{url}"/>'
    return _map(screen, "Heat map of fixations", image + _frames(regions))


def scan_path(screen: Screen, fixations: Sequence[Event], regions: Sequence[Region], zero_s: float) -> str:
    unit, fixations = _unit_px(screen), fixations[:MAX_PATH_FIXATIONS]
    points = " ".join(f"{each.x_px:.0f},{each.y_px:.0f}" for each in fixations)
    marks = [f'<polyline class="path" points="{points}"/>']
    for number, each in enumerate(fixations, 1):
        radius = unit * min(max(2.6 * each.duration_s**0.5, 1.25), 4)
        marks.append(
            f'<g class="fixation" transform="translate({each.x_px:.0f} {each.y_px:.0f})">'
            f"<title>At {each.start_s - zero_s:.2f} s, for {1000 * each.duration_s:.0f} ms</title>"
            f'<circle r="{radius:.1f}"/>'
            f'<text y="{-radius - 0.3 * unit:.1f}" font-size="{1.4 * unit:.1f}">{number}</text></g>'
        )
    return _map(screen, "Scan path", _frames(regions) + "".join(marks))


def timeline(log: GazeLog) -> str:
    """The share of each moment that has gaze, and the markers."""
    times_s, whole_s = log.times_s - log.times_s[0], log.length_s
    tracked_s = np.append(0, np.cumsum(spans_s(log) * log.valid))
    # The tracked time so far, which rises only within each sample's span.
    corners_s = np.column_stack([times_s, times_s + spans_s(log)]).ravel()
    so_far_s = np.interp(np.linspace(0, whole_s, TIMELINE_BINS + 1), corners_s, np.repeat(tracked_s, 2)[1:-1])
    shares = np.diff(so_far_s) / (whole_s / TIMELINE_BINS)
    outline = "".join(f"V{100 - 100 * share:.0f}h1" for share in shares)
    ticks = "".join(
        f'<path class="marker" d="M{(marker.time_s - log.times_s[0]) / whole_s * TIMELINE_BINS:.1f} -22v18">'
        f"<title>{escape(marker.text)}</title></path>"
        for marker in log.markers[:: len(log.markers) // MAX_TIMELINE_MARKERS + 1]
    )
    return _chart(
        f"0 -22 {TIMELINE_BINS} 122",
        "Share of time with gaze",
        f'<rect class="lost" width="{TIMELINE_BINS}" height="100"/>'
        f'<path class="bars" d="M0 100{outline}V100z"/>{ticks}',
        [clock(whole_s * share / 4) for share in range(5)],
    )


def interval_histogram(log: GazeLog) -> str:
    most_s = 3 * log.interval_s
    counts, _ = np.histogram(np.minimum(np.diff(log.times_s), most_s), HISTOGRAM_BINS, (0, most_s))
    heights = np.log1p(counts) / np.log1p(counts.max()) * 100
    bars = "".join(
        f'<rect class="bars" x="{place + 0.08}" y="{100 - height:.1f}" width="0.84" height="{height:.1f}">'
        f"<title>{count:,}</title></rect>"
        for place, (height, count) in enumerate(zip(heights, counts, strict=True))
    )
    once, twice, thrice = (f"{1000 * log.interval_s * times:.1f} ms" for times in (1, 2, 3))
    axis = ["0", once, twice, f"≥ {thrice}"]
    return _chart(f"0 0 {HISTOGRAM_BINS} 100", "Intervals between samples", bars, axis)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{seconds:.1f} s"


def legend(regions: Sequence[Region]) -> str:
    """The regions' names go below a map, where they hide nothing."""
    colours = list(_colours(regions).items())
    names = [
        f'<span style="color: {colour}">{escape(name)}</span>' for name, colour in colours[:MAX_LEGEND_NAMES]
    ]
    rest = "Point at an outline for its name." * (len(colours) > len(REGION_COLOURS))
    return f'<p class="legend">{" ".join(names)}{rest}</p>' if names else ""


def _colours(regions: Sequence[Region]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(each.name for each in regions), cycle(REGION_COLOURS)))


def _frames(regions: Sequence[Region]) -> str:
    colours = _colours(regions)
    return "".join(
        f'<rect class="region" color="{colours[each.name]}" x="{each.left_px:g}" y="{each.top_px:g}" '
        f'width="{each.width_px:g}" height="{each.height_px:g}"><title>{escape(each.name)}</title></rect>'
        for each in regions
    )


def _map(screen: Screen, label: str, content: str) -> str:
    box = f"0 0 {screen.width_px} {screen.height_px}"
    return f'<svg class="map" viewBox="{box}" role="img" aria-label="{label}">{content}</svg>'


def _chart(box: str, label: str, content: str, axis: Sequence[str]) -> str:
    return (
        f'<svg class="chart" viewBox="{box}" preserveAspectRatio="none" role="img" aria-label="{label}">'
        f"{content}</svg>"
        f'<div class="axis">{"".join(f"<span>{text}</span>" for text in axis)}</div>'
    )


def _unit_px(screen: Screen) -> float:
    return screen.width_px / 100


def _data_url(image: MatLike, form: str) -> str:
    _, content = cv2.imencode(f".{form}", image)
    return f"data:image/{form};base64,{base64.b64encode(content.tobytes()).decode()}"
