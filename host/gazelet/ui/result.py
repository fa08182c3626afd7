"""The map of errors on fresh targets, and a plain verdict."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from PySide6.QtCore import QPointF, QRectF

from gazelet.analysis.evaluation import Evaluation, Point
from gazelet.calibration.display import AGAIN
from gazelet.pointer.gestures import ShutEyes
from gazelet.ui.canvas import BAD, CARD, FAINT, GOOD, INK, LEFT, MUTED, WARNING, Canvas, fitted
from gazelet.ui.choices import KEY_TOP, Choices, numbers_to
from gazelet.ui.window import NEXT, Window

DONE = "Done"
SHOWN_S = 10.0
LONGEST_S = 40.0
GAZE_DOT = "#701668c7"
VERDICTS = {
    "good": ("Good: ready for pointing", GOOD, "With the zoom step, this is enough for small buttons."),
    "fair": (
        "Fair: enough for large keys",
        WARNING,
        "Small buttons may be hard to hit.\n\nMore light on the face often helps.",
    ),
    "poor": (
        "Poor: please calibrate again",
        BAD,
        "First light the face from the front, and tilt any glare off the spectacles.\n\n"
        "Check that neither the camera nor a strip can wobble.",
    ),
}


def show_result(window: Window, evaluation: Evaluation, note: str, others: Sequence[str]) -> str:
    """Returns one of the `others` if it is chosen by eye or by its number, and otherwise DONE."""
    client, labels = window.client, [DONE, *others]
    client.stream(calibrating=True)
    client.show_target(0.35, 0.45)  # a simulated person studies the map
    choices, left_s = Choices(labels, client.screen or evaluation.screen), SHOWN_S
    screen, shut_eyes = evaluation.screen, ShutEyes()
    keys = QRectF(window.page.at(0, KEY_TOP * screen.height_px, screen), window.page.whole.bottomRight())
    for tick in window.ticks():
        if chosen := choices.feed(tick.samples):
            return chosen
        if _keys_may_miss(evaluation) and AGAIN in others and any(map(shut_eyes.completed, tick.samples)):
            return AGAIN
        left_s -= 0.0 if choices.considering or shut_eyes.under_way else tick.step_s
        window.present("Result", partial(_paint, evaluation, note, choices, left_s), keys)
        pressed = window.take_pressed()
        for number, label in enumerate(labels, 1):
            if str(number) in pressed:
                return label
        if left_s <= 0 or tick.elapsed_s > LONGEST_S or NEXT in pressed:
            break
    return DONE


def _keys_may_miss(evaluation: Evaluation) -> bool:
    return evaluation.verdict != "good"


def _paint(evaluation: Evaluation, note: str, choices: Choices, left_s: float, canvas: Canvas) -> None:
    title, colour, advice = VERDICTS[evaluation.verdict]
    canvas.heading(title, note, colour)
    _paint_map(canvas, QRectF(80, 186, 1000, 562), evaluation)
    legend = "Rings: where the dots were.   Blue: where the eyes seemed to look."
    canvas.text(QRectF(80, 754, 1000, 36), legend, 24, MUTED)
    canvas.box(QRectF(1120, 186, 400, 562), CARD)
    canvas.text(QRectF(1150, 206, 340, 370), advice, 30, align=LEFT)
    canvas.line((QPointF(1150, 592), QPointF(1490, 592)), FAINT, 2)
    canvas.text(QRectF(1150, 604, 340, 130), _figures(evaluation), 20, MUTED, align=LEFT)
    if (count := len(choices.labels)) > 1:
        canvas.text(QRectF(1120, 754, 400, 36), f"For a helper: press {numbers_to(count)}.", 24, MUTED)
    again_note = "or shut your eyes for 3 s" * _keys_may_miss(evaluation)
    choices.paint(canvas, {DONE: f"in {max(math.ceil(left_s), 1)} s", AGAIN: again_note})


def _figures(evaluation: Evaluation) -> str:
    mean, jitter = evaluation.mean, evaluation.sample_to_sample
    units = ((mean.px, "{:.0f} px"), (mean.mm, "{:.0f} mm"), (mean.deg, "{:.1f}\N{DEGREE SIGN}"))
    lines = (
        "Mean error: " + ", ".join(form.format(value) for value, form in units if value is not None),
        f"95th percentile: {evaluation.p95.px:.0f} px",
        f"Jitter: {jitter.px:.0f} px" if jitter else "",
        f"Frames with gaze: {evaluation.tracked_share:.0%}",
    )
    return "\n".join(filter(None, lines))


def _paint_map(canvas: Canvas, room: QRectF, evaluation: Evaluation) -> None:
    screen = evaluation.screen
    box = fitted(screen.width_px, screen.height_px, room)
    canvas.box(box, CARD, FAINT)

    def at(point: Point) -> QPointF:
        across = min(max(point[0] / screen.width_px, 0.0), 1.0)
        down = min(max(point[1] / screen.height_px, 0.0), 1.0)
        return box.topLeft() + QPointF(across * box.width(), down * box.height())

    for result in evaluation.targets:
        for gaze in result.gazes:
            canvas.circle(at(gaze), 3, GAZE_DOT)
        canvas.circle(at(result.target), 12, edge=INK if result.gazes else BAD, width=3)
        if result.gazes:
            centre = fmean(x for x, _ in result.gazes), fmean(y for _, y in result.gazes)
            canvas.line((at(result.target), at(centre)), "#e8590c", 3.5)
