"""Simulated people, calibrated for each method."""

from dataclasses import replace
from typing import Any

from gazelet_firmware.formats.method_table import METHOD_TABLE, METHODS, follows_head, wears_strip
from support.calibrated import RIG, calibrated


def calibration_of(index: int) -> Any:
    """The methods take turns, and each round has another person."""
    seed, method = index // len(METHODS), METHODS[index % len(METHODS)]
    rig = (
        replace(RIG, strip="absent", colour=METHOD_TABLE[method].needs_colour)
        if not wears_strip(method)
        else RIG
    )
    return calibrated(seed, method, rig, "free" if wears_strip(method) and follows_head(method) else "still")
