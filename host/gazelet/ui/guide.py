"""The positioning guide: a mirror with advice, which moves on once the eyes are in view."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRectF

from gazelet.calibration.display import CancelledError
from gazelet.calibration.positioning import Finding, check_position, why_no_gaze
from gazelet.errors import GazeletError
from gazelet.pointer.gestures import ShutEyes
from gazelet.records.preview import Preview
from gazelet.ui.camera_picture import draw_camera
from gazelet.ui.canvas import CARD, FAINT, GOOD, INK, LEFT, MUTED, WARNING, Canvas
from gazelet.ui.window import ABSENCE_TIMEOUT_S, NEXT, PAUSE, Window
from gazelet_firmware.protocol.messages import MAX_PREVIEW_PX

ADVICE_DELAY_FACTOR = 4  # the wait is this much longer for someone who is seen but cannot follow the advice
BLINK_S = 0.6


@dataclass(frozen=True)
class GuideScreen:
    title: str
    detail: str
    ready_s: float
    keys: str
    timeout_s: float = 600.0  # with no eye in view


STARTING = GuideScreen(
    "Sit as you usually do",
    "Dots will appear, one at a time. Look at the middle of each until it goes.",
    4.0,
    "Shut your eyes for 3 seconds now to cancel, or later to rest.      "
    "For a helper: Enter starts, Space pauses, Esc cancels.",
    ABSENCE_TIMEOUT_S,
)
RESTING = GuideScreen(
    "Paused",
    "Look at the screen to go on. To stop, open your eyes and shut them again for 3 seconds.",
    3.0,
    "For a helper: Enter goes on, Esc stops.",
)
HELD = GuideScreen(
    "Paused", "This goes on in two minutes.", ABSENCE_TIMEOUT_S, "For a helper: Space goes on now, Esc stops."
)


def guide(window: Window, screen: GuideScreen) -> None:
    client = window.client
    client.stream(preview_px=MAX_PREVIEW_PX, calibrating=True)
    findings: list[Finding] = []
    state, progress, seen_s = "no_head", 0.0, -BLINK_S
    shut_eyes = ShutEyes()
    for tick in window.ticks():
        # Not until they have been open here: eyes that were shut already are resting.
        if seen_s >= 0 and any(map(shut_eyes.completed, tick.samples)):
            raise CancelledError("Cancelled.")
        state = tick.samples[-1].state if tick.samples else state
        if any(sample.eyes_seen for sample in tick.samples):
            seen_s = tick.elapsed_s
        unseen_s, preview = tick.elapsed_s - seen_s, None if client.problem else client.preview
        if preview and (preview.sample.eyes_seen or unseen_s >= BLINK_S):
            findings = check_position(preview, client.method)
        if unseen_s >= screen.timeout_s:
            raise GazeletError(
                client.problem
                or f"{why_no_gaze(state, client.method)}, and {unseen_s / 60:.0f} minutes have passed. "
                "Bring the face into the camera's view, light it from the front, and try again."
            )
        slowness = 1 if screen is HELD or all(each.good for each in findings) else ADVICE_DELAY_FACTOR
        progress += tick.step_s / (screen.ready_s * slowness)
        if unseen_s >= BLINK_S or shut_eyes.under_way:
            progress = 0.0
        window.present(screen.title, partial(_paint, screen, preview, findings, progress, client.problem))
        pressed = window.take_pressed()
        if progress >= 1 or NEXT in pressed or (PAUSE in pressed and screen is HELD):
            return
        if PAUSE in pressed:
            guide(window, HELD)
            return


def _paint(
    screen: GuideScreen,
    preview: Preview | None,
    findings: list[Finding],
    progress: float,
    problem: str,
    canvas: Canvas,
) -> None:
    canvas.heading(screen.title, problem or screen.detail)
    draw_camera(canvas, QRectF(80, 196, 880, 660), preview, details=False)
    canvas.box(QRectF(1000, 196, 520, 660), CARD)
    for row, finding in enumerate(findings):
        top = 222 + 124 * row
        _mark(canvas, QPointF(1060, top + 54), finding.good)
        colour = MUTED if finding.good is None else INK
        canvas.text(QRectF(1110, top + 10, 390, 42), finding.topic, 30, colour, bold=True, align=LEFT)
        colour = WARNING if finding.good is False else MUTED
        text_box = QRectF(1110, top + 52, 390, 62 if len(finding.text) > 28 else 36)
        canvas.text(text_box, finding.text or "Not known yet", 25, colour, align=LEFT)
    canvas.bar(QRectF(80, 896, 1440, 14), progress)
    canvas.footnote(screen.keys)


def _mark(canvas: Canvas, centre: QPointF, good: bool | None) -> None:
    """Shapes as well as colours, for people who cannot tell the colours apart."""
    canvas.circle(centre, 26, {True: GOOD, False: WARNING, None: FAINT}[good])
    strokes: dict[bool | None, list[list[tuple[float, float]]]] = {
        True: [[(-11, 1), (-3, 9), (12, -8)]],
        False: [[(0, -13), (0, 3)], [(0, 13), (0, 13.2)]],
        None: [[(-9, 0), (9, 0)]],
    }
    for stroke in strokes[good]:
        canvas.line((centre + QPointF(x, y) for x, y in stroke), CARD, 5.5)
