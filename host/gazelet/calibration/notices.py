"""What the desktop pointer says of the eyes, of why it has stopped, and of the way back."""

from gazelet.calibration.positioning import why_no_gaze
from gazelet.pointer.layout import QUICK_CALIBRATION
from gazelet.pointer.palette_controller import PaletteController

EYES_SEEN = "Eyes seen"
BLINK_S = 0.6
LOST_FROM_S, LOST_UNTIL_S = 2.0, 10.0  # with nobody there it ends, so as not to bother another user
SHUT_FROM_S = 10.0  # any sooner, the eyes may be asking for the way back


def eye_status(controller: PaletteController, problem: str) -> str:
    """For the tab. `problem` is why no frames arrive."""
    sample = controller.sample
    if problem:
        return "No camera"
    if controller.unseen_s > BLINK_S or sample.state == "disconnected":
        return "Eyes shut" if sample.state == "blink" else "No eyes"
    if controller.lost_s > BLINK_S + controller.unseen_s:
        return "No gaze"
    return "Drifted" if controller.drifted else EYES_SEEN


def notice(controller: PaletteController, method: str, problem: str, message: str = "") -> str:
    """`message` is how the last action ended, while that is news."""
    sample, lost_s = controller.sample, controller.lost_s
    cure = "calibrate again" if controller.recovery == QUICK_CALIBRATION else "recenter"
    way_back = f"To {cure}, shut your eyes for 3 seconds"
    if controller.recovery_offered and not problem:
        return f"{message}. {way_back}" if message else way_back
    if message or controller.giving_way:
        return message
    if controller.unreadable and controller.unseen_s < BLINK_S and not problem:
        cause = {"blink": "The lids are too low to follow", "other_camera": "The camera has changed"}
        return f"{cause.get(sample.state, 'The calibration no longer fits')}. {way_back}"
    if controller.drifted and controller.unseen_s < LOST_UNTIL_S and not problem:
        stop = "Resume may be out of reach" if controller.pointer.paused else "clicks have stopped"
        return f"Tracking has drifted, so {stop}. {way_back}"
    if controller.pointer.paused:
        return ""
    if problem:
        return problem
    if sample.state == "blink":
        shut = SHUT_FROM_S < lost_s < SHUT_FROM_S + LOST_UNTIL_S
        return "The eyes look shut. If they are open, put the camera lower" * shut
    if LOST_FROM_S < lost_s < LOST_UNTIL_S:
        return why_no_gaze(sample.state, method)
    return "Scrolling: look high or low. Rest in the middle to stop" * controller.pointer.scrolling
