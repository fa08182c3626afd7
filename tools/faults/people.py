"""Simulated people, calibrated for each method."""

from dataclasses import replace
from typing import Any

from gazelet_firmware.formats.reading import METHODS
from support.calibrated import RIG, calibrated


def calibration_of(index: int) -> Any:
    """The methods take turns, and each round has another person."""
    seed, method = index // len(METHODS), METHODS[index % len(METHODS)]
    rig = replace(RIG, strip="absent", colour=method == "face-classic") if "face" in method else RIG
    return calibrated(seed, method, rig, "free" if method == "strip" else "still")
