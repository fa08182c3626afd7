"""What the camera sees and where the gaze falls, as it happens."""

import math
import time
from collections import deque
from functools import partial
from statistics import median

from PySide6.QtCore import QPointF, QRectF

from gazelet.analysis.evaluation import WINDOW_SIDES_PX
from gazelet.calibration.positioning import why_no_gaze
from gazelet.client.client import Client
from gazelet.pointer.gestures import ShutEyes
from gazelet.records.sample import Sample
from gazelet.ui.camera_picture import LID, OUTLINE, PUPIL, draw_camera
from gazelet.ui.canvas import ACCENT, CARD, GLOW, GOOD, INK, LEFT, MUTED, WARNING, Canvas, around
from gazelet.ui.choices import Choices
from gazelet.ui.window import ABSENCE_TIMEOUT_S, Window
from gazelet_firmware.protocol.messages import MAX_PREVIEW_PX

FOCUS_SHARE = WINDOW_SIDES_PX[0] / 640  # the paper's window, of its screen's width
MEMORY_FRAMES = 60
TRAIL_FRAMES = 12
BLINK_S = 0.5
LEGEND = ((OUTLINE, ""), (GLOW, "Eye windows"), (PUPIL, "Pupils"), (LID, "Lids"))


class RecentSamples:
    """A bounded history, for the status line and the figures."""

    def __init__(self) -> None:
        self.samples: deque[Sample] = deque(maxlen=MEMORY_FRAMES)
        self.latencies_s: deque[float] = deque(maxlen=MEMORY_FRAMES)

    def status(self, client: Client) -> str:
        """Empty when all is well. An ordinary blink is not worth a flicker."""
        if client.problem or not self.samples:
            return client.problem or "Waiting for the camera"
        last = self.samples[-1]
        recent = [each for each in self.samples if last.time_s - each.time_s < BLINK_S]
        if not any(each.valid for each in recent):
            states = [each.state for each in recent]
            return why_no_gaze(max(states, key=states.count), client.method)
        return "The calibration has slipped: run gazelet recenter" * last.drifted

    def figures(self) -> list[tuple[str, str]]:
        if not self.samples:
            return []
        first, last = self.samples[0], self.samples[-1]
        span_s = last.time_s - first.time_s
        rate_hz = (last.sequence - first.sequence) / span_s if span_s > 0 else math.nan
        latency_ms = 1000 * median(self.latencies_s or [math.nan])
        angles_deg = last.yaw_deg, last.pitch_deg, last.roll_deg
        rows = (
            ("Frame rate", "{:.0f} a second", (rate_hz,)),
            ("Latency", "{:.0f} ms", (latency_ms,)),
            ("Gaze", "{:.0f}, {:.0f} px", (last.x_px, last.y_px)),
            ("Confidence", "{:.0%}", (last.confidence,)),
            ("Distance", "{:.0f} cm", (last.distance_mm / 10,)),
            ("Turn, nod, tilt", "{:z.0f}°, {:z.0f}°, {:z.0f}°", angles_deg),
        )
        return [
            (name, "-" if math.isnan(sum(v)) else form.format(*v))
            for name, form, v in rows
            if name != "Latency" or self.latencies_s
        ]


def show_live_view(window: Window, seconds: float | None = None) -> None:
    """Until it is closed by eye, the source ends, or nobody has been seen for two minutes."""
    client, history, shut_eyes = window.client, RecentSamples(), ShutEyes()
    # The device's pointer keeps still: this window would take its clicks.
    client.stream(preview_px=MAX_PREVIEW_PX, calibrating=True)
    choices = Choices(["Close"], client.screen, centre=0.79) if client.screen else None
    start_s, seen_s = time.perf_counter(), 0.0
    for tick in window.ticks():
        history.samples.extend(tick.samples)
        if client.info.live:
            history.latencies_s.extend(time.perf_counter() - each.time_s for each in tick.samples[-1:])
        if any(each.state != "no_head" for each in tick.samples):
            seen_s = tick.elapsed_s
        window.present("Live view", partial(_paint, client, history, choices))
        if client.info.plays_file:
            time.sleep(max(start_s + tick.elapsed_s - time.perf_counter(), 0.0))
        elif not client.info.simulated_screen:
            closing = [shut_eyes.completed(each) for each in tick.samples]
            if any(closing) or (choices and choices.feed(tick.samples)):
                return
        if tick.elapsed_s >= (seconds or math.inf) or tick.elapsed_s - seen_s >= ABSENCE_TIMEOUT_S:
            return


def _paint(client: Client, history: RecentSamples, choices: Choices | None, canvas: Canvas) -> None:
    trouble = history.status(client)
    source = f"{client.info.camera['name']}, method {client.method}"
    canvas.heading(trouble or "Tracking", source, WARNING if trouble else GOOD)
    draw_camera(canvas, QRectF(80, 186, 940, 705), None if client.problem else client.preview, details=True)
    for place, (colour, name) in enumerate(LEGEND):
        left = (200, 350, 590, 760)[place]
        canvas.circle(QPointF(left, 922), 9, colour, MUTED, 1)
        name = name or client.method.split("-")[0].capitalize()
        canvas.text(QRectF(left + 20, 904, 200, 36), name, 22, MUTED, align=LEFT)
    canvas.text(QRectF(80, 946, 940, 36), "To leave, shut your eyes for 3 seconds or press Esc.", 22, MUTED)
    canvas.box(QRectF(1060, 186, 460, 590), CARD)
    for row, (name, value) in enumerate(history.figures()):
        top = 206 + 93 * row
        canvas.text(QRectF(1096, top, 400, 32), name, 22, MUTED, align=LEFT)
        canvas.text(QRectF(1096, top + 30, 400, 46), value, 34, INK, bold=True, align=LEFT)
    if choices:
        choices.paint(canvas, {})
    screen = client.screen
    if screen and history.samples and history.samples[-1].valid:
        recent = list(history.samples)[-TRAIL_FRAMES:]
        trail = [canvas.page.at(each.x_px, each.y_px, screen) for each in recent if each.valid]
        side = FOCUS_SHARE * canvas.page.whole.width()
        canvas.line(trail, "#601668c7", 4)
        for colour, width in ((CARD, 8), (ACCENT, 4)):
            canvas.box(around(trail[-1], side, side), "#101668c7", colour, width, 8)
        canvas.circle(trail[-1], 9, ACCENT, CARD, 3)
