"""The strip's centre line, by iteratively reweighted least squares (Holland and Welsch 1977).

A `course` holds the fit, in pixels. With t from -1 at the left end to 1 at the right, the middle
band's row is ROW + RISE * t + SAG * t * t, and a band is BAND + TAPER * t rows high.
"""

import math

from ...kernels import strip_bands
from ...kernels.buffers import ZERO32
from ...kernels.viper import Floats, compiled, ptr32

COLUMN, REACH, ROW, RISE, SAG, BAND, TAPER, SCATTER, COURSE_SIZE = range(9)
SEGMENTS = 20


@compiled
def fit_course(points: Floats, count: int, course: Floats) -> None:
    """Weighted least squares on (column, row, band, weight), repeated without the outliers."""
    tolerance = 0.0
    for _ in range(3):
        s0 = s1 = s2 = s3 = s4 = y0 = y1 = y2 = b0 = b1 = spread = 0.0
        for i in range(0, 4 * count, 4):
            t = (points[i] - course[COLUMN]) / course[REACH]
            row = points[i + strip_bands.POINT_ROW] - course[ROW] - (course[RISE] + course[SAG] * t) * t
            band = points[i + strip_bands.POINT_BAND] - course[BAND] - course[TAPER] * t
            weight = points[i + strip_bands.POINT_WEIGHT]
            residual = row * row + band * band
            if tolerance > 0.0:
                weight /= 1.0 + residual * residual / (tolerance * tolerance)
            spread += weight * residual
            s0 += weight
            s1 += weight * t
            s2 += weight * t * t
            s3 += weight * t * t * t
            s4 += weight * t * t * t * t
            y0 += weight * row
            y1 += weight * row * t
            y2 += weight * row * t * t
            b0 += weight * band
            b1 += weight * band * t
        c0, c1, c2, c3 = s2 * s4 - s3 * s3, s2 * s3 - s1 * s4, s1 * s3 - s2 * s2, s0 * s2 - s1 * s1
        determinant = s0 * c0 + s1 * c1 + s2 * c2
        if determinant <= 1e-9 * s0 * s0 * s0 or c3 <= 0.0:
            course[SCATTER] = 1e9
            return
        c4 = s1 * s2 - s0 * s3
        d_row = (c0 * y0 + c1 * y1 + c2 * y2) / determinant
        d_rise = (c1 * y0 + (s0 * s4 - s2 * s2) * y1 + c4 * y2) / determinant
        d_sag = (c2 * y0 + c4 * y1 + c3 * y2) / determinant
        d_band, d_taper = (s2 * b0 - s1 * b1) / c3, (s0 * b1 - s1 * b0) / c3
        course[ROW] += d_row
        course[RISE] += d_rise
        course[SAG] += d_sag
        course[BAND] += d_band
        course[TAPER] += d_taper
        explained = d_row * y0 + d_rise * y1 + d_sag * y2 + d_band * b0 + d_taper * b1
        variance = max(spread - explained, 0.0) / s0
        course[SCATTER] = math.sqrt(variance)
        tolerance = 6.0 * variance + 1e-4


@compiled
def course_from_path(path: ptr32, count: int, points: Floats, course: Floats) -> float:
    """Returns its length in bands."""
    left = right = path[0] + 0.5
    for i in range(0, 4 * count, 4):
        points[i] = path[i] + 0.5  # The walk reads two columns.
        points[i + strip_bands.POINT_ROW] = path[i + strip_bands.POINT_ROW] / 256
        points[i + strip_bands.POINT_BAND] = path[i + strip_bands.POINT_BAND] / 256
        points[i + strip_bands.POINT_WEIGHT] = 1.0
        left, right = min(left, points[i]), max(right, points[i])
    course[COLUMN], course[REACH] = (left + right) / 2, max((right - left) / 2, 1.0)
    course[ROW], course[BAND] = points[strip_bands.POINT_ROW], points[strip_bands.POINT_BAND]
    course[RISE] = course[SAG] = course[TAPER] = 0.0
    fit_course(points, count, course)
    slope = course[RISE] / course[REACH]
    return (2 * course[REACH] / max(course[BAND], 1.0) + 0.5) * (1 + slope * slope)


@compiled
def is_straight(course: Floats, scatter: float) -> bool:
    return (
        course[SCATTER] < scatter * course[BAND]
        and abs(course[SAG]) < 1.5 * course[BAND]
        and abs(course[TAPER]) < 0.12 * course[BAND]
        and abs(course[RISE]) < 0.75 * course[REACH]
    )


@compiled
def plan_segments(course: Floats, plan: ptr32) -> "tuple[int, int]":
    """Lay out `band_phases`' segments clear of the ends. Returns their columns and column step."""
    inner = course[REACH] - 2.0 - 2.5 * course[BAND] * abs(course[RISE]) / course[REACH]
    length = 2 * inner / SEGMENTS
    columns = min(max(int(length / 4 + 0.3), 1), 3)
    skip = max(int(length / columns), 4)
    for segment in range(SEGMENTS):
        half = (columns - 1) * skip / 2
        first = int(course[COLUMN] - inner + (segment + 0.5) * length - half - 1.0)
        t = (first + half + 1.5 - course[COLUMN]) / course[REACH]
        slope = (course[RISE] + 2 * course[SAG] * t) / course[REACH]
        row = course[ROW] + (course[RISE] + course[SAG] * t) * t - slope * half
        plan[8 * segment] = first
        plan[8 * segment + strip_bands.SEGMENT_ROW] = int(max(row, 0.0) * 65536) + 128
        plan[8 * segment + strip_bands.SEGMENT_SLOPE] = int(slope * 65536) + ZERO32
        plan[8 * segment + strip_bands.SEGMENT_BAND] = int(max(course[BAND] + course[TAPER] * t, 1.0) * 256)
    return columns, skip


@compiled
def course_from_phases(plan: ptr32, half: float, points: Floats, course: Floats) -> None:
    for segment in range(SEGMENTS):
        entry = 8 * segment
        band = plan[entry + strip_bands.SEGMENT_BAND] / 256
        sums = entry + strip_bands.SEGMENT_SUMS
        upper_even, lower_even = plan[sums + 1] - ZERO32, plan[sums + 3] - ZERO32
        upper = math.atan2(plan[sums] - ZERO32, upper_even) * band / math.pi
        lower = math.atan2(plan[sums + 2] - ZERO32, lower_even) * band / math.pi
        row = (
            plan[entry + strip_bands.SEGMENT_ROW]
            - 128
            + (plan[entry + strip_bands.SEGMENT_SLOPE] - ZERO32) * half
        ) / 65536
        points[4 * segment] = plan[entry] + half + 1.5
        points[4 * segment + strip_bands.POINT_ROW] = row + (upper + lower) / 2
        points[4 * segment + strip_bands.POINT_BAND] = band + (lower - upper) / 2
        points[4 * segment + strip_bands.POINT_WEIGHT] = max(min(upper_even, lower_even), 0) / 65536
    fit_course(points, SEGMENTS, course)
