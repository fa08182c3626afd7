"""The offset between a video's clock and that of its table of dots, from the eyes' own movements.

For each offset, the dots' steps are regressed on the eyes' steps over the same short spans. The right one
explains most. A head moves further than the eyes do, but smoothly, so only sudden movement counts.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.storage.video_tables import DotVideo
from gazelet.training.arrays import Reals
from gazelet_firmware.formats import observation
from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS, Observation

MAX_OFFSET_S = 10.0
LATENCY_S = 0.25  # from a dot's jump to the middle of the saccade that follows it
GRID_S = 0.02
SPAN_S = 0.4  # of a step: longer than the latency varies, and shorter than a dot is shown
MAX_STEPS = 20_000
SMOOTH_S = 0.2  # to each side, in the running median of speed: a saccade is over well within it
BESIDE_IRIS = (8, 17)  # columns of a crop from its middle: 6 to 13 mm, where the white of the eye is
LEAST_EXPLAINED = 0.5
RIVAL_GAP_S = 0.7
RIVAL_SHARE = 0.85  # an offset that explains this share of what the best does may be the true one


def find_offset(video: DotVideo, captures: Sequence[Capture], method: str) -> tuple[float, float]:
    """The video's time minus the table's, and the share of the dots' steps that the eyes explain there."""
    seen = [each for each in captures if each.observation and each.sample.state != "blink"]
    if len(seen) < 2:
        raise GazeletError(
            f"No eyes were found in {video.path} within {MAX_OFFSET_S:.0f} s of the times in {video.table}. "
            "Count those in seconds from the video's start, or give --offset. "
            "A bare face needs --method face."
        )
    times_s = np.array([each.sample.time_s for each in seen])
    places = np.array([_eye_places(Observation.from_bytes(each.observation, method)) for each in seen])
    places = _saccades_only(times_s, places)
    later = np.minimum(np.searchsorted(times_s, times_s + 0.99 * SPAN_S), len(seen) - 1)
    first = np.flatnonzero(times_s[later] - times_s < 2 * SPAN_S)
    first = first[:: len(first) // MAX_STEPS + 1]
    spans_s = np.stack([times_s[first], times_s[later[first]]]) - LATENCY_S
    offsets_s = np.arange(-MAX_OFFSET_S, MAX_OFFSET_S + GRID_S / 2, GRID_S)
    explained, wholes = _regress(video, places[later[first]] - places[first], spans_s, offsets_s)
    best = int(np.argmax(explained))
    share = float(explained[best] / (wholes[best] or 1))
    rival = int(np.argmax(explained * (np.abs(offsets_s - offsets_s[best]) > RIVAL_GAP_S)))
    at_edge, rivalled = best in (0, len(offsets_s) - 1), explained[rival] > RIVAL_SHARE * explained[best]
    if share < LEAST_EXPLAINED or rivalled or at_edge:
        raise GazeletError(
            f"The eyes in {video.path} follow the dots of {video.table} at no one offset within "
            f"{MAX_OFFSET_S:.0f} s: the likeliest are {offsets_s[best]:+.2f} and {offsets_s[rival]:+.2f} s. "
            "Check that they belong together, or give --offset: the video's time minus the table's."
        )
    # With few frames a second, the peak is flat.
    peak = (explained >= 0.97 * explained[best]) & (np.abs(offsets_s - offsets_s[best]) < SPAN_S)
    return float(offsets_s[peak].mean()), share


def _regress(video: DotVideo, steps: Reals, spans_s: Reals, offsets_s: Reals) -> tuple[Reals, Reals]:
    """For each offset, the sum of squares of the dots' steps that the eyes' explain, and the whole sum."""
    dots = np.array([target or (np.nan, np.nan) for target in video.targets])
    shown_s = np.array(video.times_s)
    # Through a short blank the eyes mostly stay where they were, and they jump when the next dot comes.
    for row in range(1, len(dots) - 1):
        dots[row] = dots[row] if video.targets[row] else dots[row - 1]
    sums = np.zeros((2, len(offsets_s)))
    for at, offset_s in enumerate(offsets_s):
        before, after = dots[np.searchsorted(shown_s, spans_s - offset_s, "right") - 1]
        known = ~np.isnan(after[:, 0] + before[:, 0])
        jumps = (after - before)[known]
        sums[1, at] = np.sum(jumps**2)
        for axis in (0, 1):  # apart, or a turned copy of the pattern would fit too
            eyes = steps[known, axis::2]
            moments = eyes.T @ jumps[:, axis]
            sums[0, at] += moments @ np.linalg.lstsq(eyes.T @ eyes, moments)[0]
    return sums[0], sums[1]


def _eye_places(seen: Observation) -> list[float]:
    """Pairs that vary with gaze across and down, NaN for an eye that was not found.

    One is the pupil's place. The other is which side of the iris is whiter, and the lower lid's distance.
    """
    places = []
    for side in (0, 1):
        eye = seen.numbers[observation.EYES + side * observation.EYE_SIZE :]
        whiter = 0.0
        if seen.crops:
            rows = np.frombuffer(seen.crops[side], np.uint8).reshape(CROP_ROWS, CROP_COLUMNS)
            band, (near, far) = rows[CROP_ROWS // 2 - 3 : CROP_ROWS // 2 + 3].mean(axis=0), BESIDE_IRIS
            whiter = float((band - band[::-1])[CROP_COLUMNS // 2 + near : CROP_COLUMNS // 2 + far].mean())
        found = [eye[observation.X], eye[observation.Y], whiter, eye[observation.LOWER]]
        places += found if seen.has_eye(side) else [np.nan] * len(found)
    return places


def _saccades_only(times_s: Reals, places: Reals) -> Reals:
    """The places without their smooth movement, which is the running median of their speed."""
    steps_s = np.diff(times_s)[:, None]
    speeds = np.diff(places, axis=0) / steps_s
    half = max(round(SMOOTH_S / float(np.median(steps_s))), 2)
    padded = np.pad(speeds, ((half, half), (0, 0)), "edge")
    smooth = np.median(sliding_window_view(padded, 2 * half + 1, 0), 2)
    sudden = np.nan_to_num((speeds - smooth) * steps_s) * (steps_s < SPAN_S)
    return np.vstack([np.zeros(places.shape[1]), np.cumsum(sudden, axis=0)])
