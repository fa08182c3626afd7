"""The calibration parameters (camera, screen and eyes): indices into one array of floats, and defaults."""

from array import array

from ..kernels.buffers import floats
from .strip_dimensions import MARK_RAISE_MM, MARK_Y_MM

INPUTS = 12

# The camera. FOCAL_PX stands in for a frame's own, which counts only if calibration had one too.
FOCAL_PX, OPTICS_KNOWN, DISTORTION = range(3)
# The strip as printed and bent: errors in its height and taper, and the mark's place, all in mm.
STRIP_HEIGHT, STRIP_TAPER, MARK_X, MARK_Y, MARK_Z, MARK_USED = range(3, 9)
# The gain on the measured yaw and pitch, about their resting values in radians.
POSE_GAIN, REST_YAW, REST_PITCH = range(9, 12)
# In mm: the eye centres' midpoint in the head's frame, the right one's offset from it, the eye's radius.
EYES_X, EYES_Y, EYES_Z, EYES_APART, EYES_SKEW, EYES_TWIST, RADIUS = range(12, 19)
# Kappa, from the optical axis to the visual axis, in radians: shared, then opposite in the two eyes.
KAPPA_X, KAPPA_Y, KAPPA_APART, KAPPA_SKEW = range(19, 23)
# The camera on the screen: radians, then screen pixels, then mm in front of it. A mirror negates PX_TALL.
TILT, PAN, ROLL, CAMERA_X, CAMERA_Y, CAMERA_Z, PX_PER_MM, PX_TALL = range(23, 31)
# The gain on an anchor's measured shift; the left eye's share of the gaze; a fixation's noise in pixels.
ANCHOR_GAIN, LEFT_SHARE, NOISE_PX = range(31, 34)
# What recentring adds to the gaze, in screen pixels.
OFFSET_X, OFFSET_Y = range(34, 36)
# A bare face's usual correlation to its surface.
FACE_CORRELATION = 36
# Per eye: its usual template correlations; its upper lid's height in mm, and its slope by screen row.
EYE_BASELINES = 37
USUAL_IRIS, USUAL_ANCHOR, LID, LID_SLOPE, BASELINE_SIZE = range(5)
# Per eye, with both eyes and then alone: a 2 x 4 matrix from its gaze and turn to a correction.
TURN_WEIGHTS = EYE_BASELINES + 2 * BASELINE_SIZE
# `strip-classic` has no eye model, and keeps here the range of each input in which it gives gaze; then 1
# if it was trained on observations of version 2. `face-classic` keeps its least correlations in USUAL_IRIS.
LIMITED_INPUTS = INPUTS + 2
INPUT_LOWS, INPUT_HIGHS, REMEASURED = (TURN_WEIGHTS + i * LIMITED_INPUTS for i in range(3))
# The network's inputs are (value - mean) * scale.
INPUT_MEANS = TURN_WEIGHTS + 32
INPUT_SCALES = INPUT_MEANS + INPUTS
VERSION_1_SIZE = INPUT_SCALES + INPUTS
# The eye's vertical turn over what its iris shows.
VERTICAL_GAIN = VERSION_1_SIZE
# A template's centre, from the anchor: x, y for each eye in mm. Then, for x and for y: how much further
# ahead it lies, in mm, and the share of the iris's movement that it follows.
REGION_OFFSET, REGION_AHEAD, REGION_DRAG = VERTICAL_GAIN + 1, VERTICAL_GAIN + 5, VERTICAL_GAIN + 7
# By eye, for the general path in calibration: its error in radians, and the networks' predicted one in mm.
EYE_NOISE, USUAL_ERROR = REGION_DRAG + 2, REGION_DRAG + 4
# In calibration, as root mean squares in radians: the gap between the paths, and the personal one's error.
PATH_GAP, PERSONAL_NOISE, SIZE = range(USUAL_ERROR + 2, USUAL_ERROR + 5)

# A stored model's parts, by name: camera and screen, anatomy, appearance, session state and network.
PARTS = tuple(
    (name, [index for start, end in spans for index in range(start, end)])
    for name, spans in (
        (b"CAME", ((FOCAL_PX, STRIP_HEIGHT), (TILT, ANCHOR_GAIN))),
        (b"ANAT", ((STRIP_HEIGHT, TILT), (VERTICAL_GAIN, REGION_OFFSET))),
        (b"APPE", ((ANCHOR_GAIN, OFFSET_X), (FACE_CORRELATION, INPUT_MEANS), (REGION_OFFSET, SIZE))),
        (b"SESS", ((OFFSET_X, FACE_CORRELATION),)),
        (b"NETW", ((INPUT_MEANS, VERSION_1_SIZE),)),
    )
)

DIVISORS = (
    FOCAL_PX,
    RADIUS,
    PX_PER_MM,
    NOISE_PX,
    EYE_NOISE,
    EYE_NOISE + 1,
    USUAL_ERROR,
    USUAL_ERROR + 1,
    PATH_GAP,
)


def default_parameters(frame_width: int, frame_height: int) -> "array[float]":
    params = floats(SIZE)
    params[FOCAL_PX] = 0.95 * max(frame_width, frame_height)
    params[MARK_Y], params[MARK_Z] = MARK_Y_MM, -MARK_RAISE_MM
    params[EYES_Y], params[EYES_Z], params[EYES_APART], params[RADIUS] = 30.0, 28.0, 31.5, 11.0
    for index in (OPTICS_KNOWN, MARK_USED, POSE_GAIN, PX_TALL, FACE_CORRELATION):
        params[index] = 1.0
    params[KAPPA_APART], params[ANCHOR_GAIN], params[LEFT_SHARE] = -0.07, 0.8, 0.5
    for index in (VERTICAL_GAIN,) + DIVISORS:
        params[index] = params[index] or 1.0
    params[REGION_AHEAD], params[REGION_AHEAD + 1], params[REGION_DRAG + 1] = -1.3, -2.7, 0.17
    return params
