"""What the tracker knows about one frame."""

NAN = float("nan")

EYE_CHOICES = ("auto", "left", "right")

TRACKING = 0  # the only state that carries gaze
BLINK = 1
EYES_LOST = 2  # the strip or face is in view, the eyes are not
NO_HEAD = 3  # no strip or face
UNCALIBRATED = 4  # only a model is missing for gaze
OTHER_CAMERA = 5  # the model was trained on another camera
STATE_NAMES = ("tracking", "blink", "eyes_lost", "no_head", "uncalibrated", "other_camera")


def eyes_in_use(choice: str) -> "tuple[bool, bool]":
    """Left and right, for one of EYE_CHOICES."""
    return choice != "right", choice != "left"


def state_without_eyes(shut: "list[bool]", choice: str) -> int:
    left, right = eyes_in_use(choice)
    return BLINK if (left and shut[0]) or (right and shut[1]) else EYES_LOST


class Reading:
    """NaN stands for all that was not measured. Left and right are the picture's.

    Gaze is in screen pixels from the top left, and may lie off the screen. All else is in frame
    pixels, where whole numbers are pixel centres, unless its name gives a unit.
    """

    state = NO_HEAD
    confidence = 0.0  # 0 to 1
    drifted = False  # the calibration has stopped fitting: recenter
    x = y = NAN  # steadied
    raw_x = raw_y = NAN
    left_x = left_y = right_x = right_y = NAN  # pupils
    left_upper = left_lower = right_upper = right_lower = NAN  # distance from pupil to lid
    distance_mm = yaw_deg = pitch_deg = roll_deg = NAN  # the head, as the camera sees it
    brightness = NAN  # mean grey level around the eyes, 0 to 255
    # Corners x, y, x, y... clockwise from the top left, of the strip or face and of both eye windows.
    outline: "tuple[float, ...]" = ()
    windows: "tuple[float, ...]" = ()

    def __init__(self, captured_ns: int) -> None:
        self.captured_ns = captured_ns
