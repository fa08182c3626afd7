"""The numbers that calibration fits: indices into one array of floats, and their usual values."""

from array import array

from ..kernels.buffers import floats
from .strip_dimensions import MARK_RAISE_MM, MARK_Y_MM

INPUTS = 12

# The camera. FOCAL_PX stands in for a frame's own, which counts only if calibration had one too.
FOCAL_PX, OPTICS_KNOWN, DISTORTION = range(3)
# The strip as printed and bent: errors in its height and taper, and the mark's place, all in mm.
STRIP_HEIGHT, STRIP_TAPER, MARK_X, MARK_Y, MARK_Z, MARK_USED = range(3, 9)
# How far the head's measured turn from its resting yaw and pitch is believed.
POSE_GAIN, REST_YAW, REST_PITCH = range(9, 12)
# In mm: the eyeballs' midpoint in the head's frame, the right one's offset from it, and the way to the iris.
EYES_X, EYES_Y, EYES_Z, EYES_APART, EYES_SKEW, EYES_TWIST, RADIUS = range(12, 19)
# The line of sight's angle from the eye's axis, in radians: shared, then opposite in the two eyes.
KAPPA_X, KAPPA_Y, KAPPA_APART, KAPPA_SKEW = range(19, 23)
# The camera on the screen: radians, then screen pixels, then mm in front of it.
TILT, PAN, ROLL, CAMERA_X, CAMERA_Y, CAMERA_Z, PX_PER_MM, PX_TALL = range(23, 31)
# How far a socket's measured shift is believed; the left eye's share of the gaze; a fixation's jitter.
SOCKET_GAIN, LEFT_SHARE, NOISE_PX = range(31, 34)
# What recentring adds to the gaze, in screen pixels.
OFFSET_X, OFFSET_Y = range(34, 36)
# A bare face's usual likeness to its surface.
FACE_LIKENESS = 36
# Each eye's usual likeness to its own pictures; its upper lid's height in mm, and its change a screen row.
EYE_HABITS = 37
IRIS_LIKENESS, SOCKET_LIKENESS, LID, LID_SLOPE, HABITS_SIZE = range(5)
# Per eye, with both eyes and then alone: a 2 x 4 matrix from its gaze and turn to a correction.
TURN_WEIGHTS = EYE_HABITS + 2 * HABITS_SIZE
# The network's inputs are (value - mean) * scale.
INPUT_MEANS = TURN_WEIGHTS + 32
INPUT_SCALES = INPUT_MEANS + INPUTS
SIZE = INPUT_SCALES + INPUTS

DIVISORS = (FOCAL_PX, RADIUS, PX_PER_MM, NOISE_PX)


def usual_person(frame_width: int, frame_height: int) -> "array[float]":
    person = floats(SIZE)
    person[FOCAL_PX] = 0.95 * max(frame_width, frame_height)
    person[MARK_Y], person[MARK_Z] = MARK_Y_MM, -MARK_RAISE_MM
    person[EYES_Y], person[EYES_Z], person[EYES_APART], person[RADIUS] = 30.0, 28.0, 31.5, 11.0
    for index in (OPTICS_KNOWN, MARK_USED, POSE_GAIN, PX_PER_MM, PX_TALL, NOISE_PX, FACE_LIKENESS):
        person[index] = 1.0
    person[KAPPA_APART], person[SOCKET_GAIN], person[LEFT_SHARE] = -0.07, 0.7, 0.5
    return person
