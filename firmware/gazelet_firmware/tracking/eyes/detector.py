"""The eye judge: a small network that says whether a patch shows an eye, and where its iris is.

It has only ever seen drawings. `python -m tools.eye_judge.teach` makes them and writes judge_weights.py.
"""

from array import array

from ...imaging.patch import LOG_TONES, Seeker
from .detector_weights import PROGRAM

COLUMNS, ROWS = 28, 18  # at 1 mm a sample
# Outputs: the way to the iris in mm; the log-odds of an open and of a shut eye; mm up and down to the lids.
MOVE_X, MOVE_Y, OPEN, SHUT, UPPER, LOWER, OUTPUTS = range(7)


def make_judge() -> Seeker:
    return Seeker(COLUMNS, ROWS, array("H", PROGRAM), LOG_TONES)
