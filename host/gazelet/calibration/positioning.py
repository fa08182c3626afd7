"""Whether the person sits where the camera can work, and what to change if not."""

import math
from dataclasses import dataclass
from statistics import fmean

from gazelet.records.preview import Preview
from gazelet_firmware.formats.method_table import BRIGHTNESS, STRIP_PX, wears_strip

NEAREST_MM, FARTHEST_MM = 330.0, 750.0
LEANING_ROOM = 1.25  # the strip must stay within its limits when the head moves
MAX_OFF_CENTRE_X, MAX_OFF_CENTRE_Y = 0.22, 0.3  # of the picture's width and height


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str
    good: bool | None  # None while it cannot be judged


def check_position(preview: Preview, method: str) -> list[Finding]:
    strip = wears_strip(method)
    head = "Strip" if strip else "Face"
    if not preview.outline:
        advice = "Put it on, above your eyes, and face the camera" if strip else "Face the camera"
        unknown = [Finding(topic, "", None) for topic in ("Distance", "Position", "Eyes")]
        return [Finding(head, advice, False), _light(preview), *unknown]
    found = Finding(head, "In view", True)
    return [found, _light(preview), _distance(preview, strip), _position(preview), _eyes(preview)]


def why_no_gaze(state: str, method: str) -> str:
    return {
        "tracking": "",
        "blink": "The eyes are shut",
        "eyes_lost": "The eyes are hidden, in glare or far off the screen",
        "no_head": f"No {'strip' if wears_strip(method) else 'face'} is in view",
        "uncalibrated": "Not calibrated yet: run gazelet calibrate",
        "other_camera": "Calibrated with another camera: run gazelet calibrate",
    }.get(state, "The device is not answering")


def _light(preview: Preview) -> Finding:
    level = fmean(preview.pixels[::17]) if math.isnan(preview.brightness) else preview.brightness
    darkest, brightest = BRIGHTNESS
    if level < darkest:
        return Finding("Light", "Too dark: light your face from the front", False)
    if level > brightest:
        return Finding("Light", "Too bright: move the lamp away", False)
    return Finding("Light", "Good", True)


def _distance(preview: Preview, strip: bool) -> Finding:
    distance_mm, width_px = preview.sample.distance_mm, math.dist(*preview.outline[:2])
    least_px, most_px = STRIP_PX
    widest_px = min(most_px, preview.frame_width) / LEANING_ROOM
    if distance_mm < NEAREST_MM or (strip and width_px > widest_px):
        return Finding("Distance", "Too near: move the screen away", False)
    if distance_mm > FARTHEST_MM or (strip and width_px < least_px * LEANING_ROOM):
        return Finding("Distance", "Too far: bring the screen closer", False)
    return Finding("Distance", "Good", True)


def _position(preview: Preview) -> Finding:
    across = fmean(x for x, _ in preview.outline) / preview.frame_width - 0.5
    down = fmean(y for _, y in preview.outline) / preview.frame_height - 0.5
    if abs(across) > MAX_OFF_CENTRE_X:
        # The camera faces the person, so the right of its picture is their left.
        side = "right" if across > 0 else "left"
        return Finding("Position", f"Move to your {side}, or turn the camera", False)
    if abs(down) > MAX_OFF_CENTRE_Y:
        advice = "Sit higher, or tilt the camera down" if down > 0 else "Sit lower, or tilt the camera up"
        return Finding("Position", advice, False)
    return Finding("Position", "Good", True)


def _eyes(preview: Preview) -> Finding:
    count = sum(not math.isnan(x) for x in (preview.sample.left_x_px, preview.sample.right_x_px))
    if not count:
        return Finding("Eyes", "Hidden: tilt any glare off your lenses", False)
    return Finding("Eyes", "Both are seen" if count == 2 else "One is seen, which is enough", True)
