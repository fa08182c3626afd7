"""What a user can change about the pointer."""


class PointerOptions:
    """Read afresh on every frame, so a change takes effect at once."""

    dwell_click = True
    dwell_s = 1.0
    dwell_radius = 0.035  # of the screen's width: about 1.8 degrees on a 24-inch screen at 60 cm
    blink_click = False
    blink_s = 0.6  # natural blinks end within 0.4 s
    scroll_per_s = 8.0  # notches, with the gaze at the screen's edge
    follow = True  # False: the pointer moves only to click, which leaves a real mouse alone


def options_from(settings: "dict[str, object]") -> PointerOptions:
    options = PointerOptions()
    options.follow = bool(settings["pointer_follow"])
    for name in ("dwell_click", "dwell_s", "dwell_radius", "blink_click", "blink_s"):
        setattr(options, name, settings[name])
    return options
