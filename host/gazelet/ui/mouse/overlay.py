"""Draws the dwell ring, the tab, the palette, the lens, the keyboard and notices."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath

from gazelet.calibration.notices import EYES_SEEN
from gazelet.keyboard.view import View
from gazelet.pointer.layout import CLOSE, MENU, QUIT, READ, SOUNDS, START, ZOOM, Lens, tab_key
from gazelet.pointer.palette_controller import STEPS, PaletteController
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet.ui.canvas import ACCENT, BAD, CARD, DUSK, FAINT, GLOW, GOOD, MIDDLE, NIGHT, Canvas, Page, around
from gazelet.ui.desktop import application
from gazelet.ui.mouse.icons import draw_icon
from gazelet.ui.mouse.keyboard import paint_keyboard
from gazelet.ui.mouse.overlay_window import OverlayWindow
from gazelet_firmware.pointer.keys import CALL, PAUSE

AMBER, DIMMING = "#ffc247", "#c0161c24"
RING_RADIUS, RING_WIDTH = 34, 9
RING_GAP = 36  # it is open at both sides, for the line of text that is being read
NOTICE_RISE = 95  # from the screen's lower edge: over the taskbar, and far from a browser's address bar
QUIT_WARNING = "Eyes alone cannot start gazelet again. After quitting, a helper has to open it."
LABELS = {
    "left": "Left click",
    "right": "Right click",
    "double": "Double click",
    "drag": "Drag",
    "scroll": "Scroll",
    "keyboard": "Keyboard",
    "call": "Call for help",
    "pause": "Pause",
    "move": "Move the tab",
    "recenter": "Recenter",
    "calibrate": "Calibrate",
    "start": "Yes, calibrate",
    "leave": "Quit",
    "quit": "Yes, quit",
    "close": "Back",
    "settings": "Settings",
    "set up": "Set up again",
    "sooner": "Click sooner",
    "later": "Click later",
    "slower": "Scroll slower",
    "faster": "Scroll faster",
    "zoom": "Zoom",
    "read": "Reading",
    "sounds": "Sound",
}
VALUES = {"dwell_s": "Now after {:g} s", "scroll_per_s": "Now speed {:g}"}


class Overlay:
    def __init__(self, monitor: Monitor) -> None:
        self._page = Page(monitor)
        self._windows = {
            name: OverlayWindow(monitor, name, clickable=name in ("tab", "call", "palette"))
            for name in ("keyboard", "palette", "lens", "tab", "call", "notice", "ring")
        }

    def show(
        self,
        controller: PaletteController,
        picture: QImage | None,
        notice: str,
        status: str,
        keyboard: View | None,
    ) -> None:
        """`picture` is of the monitor, for the lens. `status` is of the eyes, for the tab."""
        pointer, lens = controller.pointer, controller.lens
        wanted = {
            "keyboard": keyboard is not None and self._keyboard(keyboard, controller.screen),
            "palette": bool(controller.palette) and self._palette(controller),
            "lens": lens is not None and picture is not None and self._lens(lens, picture),
            "tab": self._tab(controller, status),
            "call": controller.offers_call and self._call_tab(controller),
            "notice": bool(notice) and lens is None and self._notice(notice, keyboard, controller.screen),
            "ring": not (
                pointer.paused or pointer.scroll_only or pointer.key or controller.palette or keyboard
            )
            and self._ring(controller),
        }
        for name, shown in wanted.items():
            if not shown:
                self._windows[name].hide()
        for _ in range(2):  # the second brings back what the ring's move has uncovered
            application().sync()

    def take_clicked(self, controller: PaletteController) -> list[str]:
        """The commands that a real mouse has clicked. Even while paused, the tab opens the palette."""
        commands = [MENU for _ in self._windows["tab"].take_clicks()]
        commands += [CALL for _ in self._windows["call"].take_clicks()]
        for at in self._windows["palette"].take_clicks():
            boxes = ((key, self._page.box_of(key, controller.screen)) for key in controller.palette)
            commands += [key.command for key, box in boxes if box.contains(at)]
        return commands

    def hide(self) -> None:
        for window in self._windows.values():
            window.hide()
        application().sync()

    def close(self) -> None:
        for window in self._windows.values():
            window.destroy()

    def _ring(self, controller: PaletteController) -> bool:
        pointer, screen = controller.pointer, controller.screen
        if pointer.x is None or pointer.y is None:
            return False
        x_px, y_px = min(max(pointer.x, 0), screen.width_px), min(max(pointer.y, 0), screen.height_px)
        at = self._page.at(x_px, y_px, screen)
        # On whole pixels, or its size would flicker as it moves.
        centre = self._page.to_monitor.inverted()[0].map(QPointF(self._page.to_monitor.map(at).toPoint()))
        shape = QPainterPath()
        for radius in (RING_RADIUS + RING_WIDTH / 2, RING_RADIUS - RING_WIDTH / 2):
            shape.addEllipse(centre, radius, radius)
        line = QPainterPath()
        line.addRect(around(centre, 4 * RING_RADIUS, RING_GAP))
        colour = AMBER if pointer.dragging or pointer.scrolling else GLOW

        def paint(canvas: Canvas) -> None:
            canvas.circle(centre, 2 * RING_RADIUS, NIGHT)
            canvas.circle(centre, RING_RADIUS, edge=FAINT if colour == GLOW else colour, width=2)
            half = math.acos(RING_GAP / 2 / RING_RADIUS) / math.tau  # of each arc, in turns
            for start in (-half, 0.5 - half):
                canvas.arc(centre, RING_RADIUS, 2 * half * pointer.progress, colour, RING_WIDTH - 3, start)

        state_key = (round(pointer.progress, 2), colour, controller.lens)
        self._windows["ring"].present(shape - line, paint, state_key)
        return True

    def _tab(self, controller: PaletteController, status: str) -> bool:
        pointer = controller.pointer
        key = tab_key(MENU, controller.screen, controller.tab_on_right, as_drawn=True)
        box = self._page.box_of(key, controller.screen)
        looked_at = (
            pointer.key is not None and pointer.key not in controller.palette and pointer.key.command != CALL
        )
        progress = round(pointer.progress, 2) if looked_at else 0.0
        busy = "drag" * pointer.dragging or "scroll" * pointer.scrolling or READ * pointer.scroll_only
        icon, label = ("resume", "Resume") if pointer.paused else (busy or pointer.next_click, "Menu")
        colour = AMBER if pointer.paused or busy else CARD

        def paint(canvas: Canvas) -> None:
            canvas.painter.fillRect(box.adjusted(-2, -2, 2, 2), ACCENT if looked_at else NIGHT)
            band, seen = QRectF(box.x(), box.y(), box.width(), 28), status == EYES_SEEN
            canvas.painter.fillRect(band.adjusted(-2, -2, 2, 0), GOOD if seen else AMBER)
            canvas.text(band.adjusted(3, 2, -3, 0), status, 14, CARD if seen else NIGHT, bold=True)
            draw_icon(canvas, icon, box.center() - QPointF(0, 6), 38, colour)
            canvas.text(around(box.center() + QPointF(0, 30), box.width() - 8, 26), label, 18, colour)
            canvas.bar(QRectF(box.x() + 14, box.bottom() - 18, box.width() - 28, 7), progress, CARD, "")

        state_key = (icon, colour, looked_at, progress, controller.lens, status)
        self._windows["tab"].present(_rounded(box), paint, state_key)
        return True

    def _call_tab(self, controller: PaletteController) -> bool:
        pointer, screen = controller.pointer, controller.screen
        box = self._page.box_of(tab_key(CALL, screen, controller.tab_on_right, as_drawn=True), screen)
        looked_at = pointer.key is not None and pointer.key.command == CALL and not controller.palette
        progress, label = (
            round(pointer.progress, 2) * looked_at,
            "Stop calling" if controller.calling else "Call",
        )

        def paint(canvas: Canvas) -> None:
            canvas.painter.fillRect(box.adjusted(-2, -2, 2, 2), ACCENT if looked_at else BAD)
            draw_icon(canvas, CALL, box.center() - QPointF(0, 26), 40, CARD)
            canvas.text(around(box.center() + QPointF(0, 24), box.width() - 8, 46), label, 18, CARD)
            canvas.bar(QRectF(box.x() + 14, box.bottom() - 15, box.width() - 28, 7), progress, CARD, "")

        self._windows["call"].present(_rounded(box), paint, (label, looked_at, progress, controller.lens))
        return True

    def _keyboard(self, view: View, screen: Screen) -> bool:
        shape = _rounded(self._page.box_of(view.frame, screen), 12)
        self._windows["keyboard"].present(shape, partial(paint_keyboard, view, screen), view)
        return True

    def _palette(self, controller: PaletteController) -> bool:
        pointer, whole = controller.pointer, QRectF()
        for key in controller.palette:
            whole |= self._page.box_of(key, controller.screen)
        whole.adjust(-12, -12, 12, 12)
        warning = QRectF(whole.x(), whole.y() - 120, whole.width(), 130)
        quitting = any(key.command == QUIT for key in controller.palette)
        captions = tuple(_caption(controller, key.command) for key in controller.palette)
        state_key = (captions, pointer.key and pointer.key.command, round(pointer.progress, 2))

        def paint(canvas: Canvas) -> None:
            _paint_palette(controller, canvas)
            canvas.text(warning.adjusted(24, 8, -24, 0), QUIT_WARNING * quitting, 30, AMBER, bold=True)

        self._windows["palette"].present(
            _rounded(whole | warning if quitting else whole, 30), paint, state_key
        )
        return True

    def _lens(self, lens: Lens, picture: QImage) -> bool:
        glass, subject = self._page.box_of(lens.glass, lens.screen), lens.subject
        across, down = picture.width() / lens.screen.width_px, picture.height() / lens.screen.height_px
        corners = (
            QPointF(subject.left * across, subject.top * down),
            QPointF(subject.right * across, subject.bottom * down),
        )
        frame = glass.adjusted(-8, -8, 8, 46)

        def paint(canvas: Canvas) -> None:
            # The rest is dimmed, or the eyes would stay on the original.
            canvas.painter.drawImage(canvas.page.whole, picture)
            canvas.painter.fillRect(canvas.page.whole, DIMMING)
            canvas.box(frame, NIGHT, GLOW, 2)
            canvas.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            canvas.painter.drawImage(glass, picture, QRectF(*corners))
            hint = QRectF(glass.x(), glass.bottom(), glass.width(), 46)
            canvas.text(hint, "Look at it again to click, or beside this picture to go back", 22, FAINT)

        self._windows["lens"].present(_rounded(self._page.whole, 0), paint, lens)
        return True

    def _notice(self, notice: str, keyboard: View | None, screen: Screen) -> bool:
        middle = self._page.whole.bottom() - NOTICE_RISE
        if keyboard and (keys := self._page.box_of(keyboard.frame, screen)).bottom() > middle:
            middle = keys.top() - 44
        box = around(QPointF(MIDDLE.x(), middle), min(80 + 15 * len(notice), 1400), 72)

        def paint(canvas: Canvas) -> None:
            canvas.painter.fillRect(box.adjusted(-2, -2, 2, 2), NIGHT)
            canvas.text(box.adjusted(24, 4, -24, -4), notice, 26, AMBER)

        self._windows["notice"].present(_rounded(box, 36), paint, notice)
        return True


def _paint_palette(controller: PaletteController, canvas: Canvas) -> None:
    pointer = controller.pointer
    canvas.painter.fillRect(canvas.page.whole, NIGHT)
    leaving = any(key.command in (QUIT, START) for key in controller.palette)
    for key in controller.palette:
        box = canvas.page.box_of(key, controller.screen).adjusted(8, 8, -8, -8)
        looked_at = pointer.key is key
        in_force = key.command == pointer.next_click or _switches(controller).get(key.command)
        canvas.box(box, ACCENT if looked_at else DUSK, GLOW if in_force else "", 4)
        label, value = _caption(controller, key.command)
        label = "Keep pointing" if leaving and key.command == CLOSE else label
        label = "Stop calling" if key.command == CALL and controller.calling else label
        colour = AMBER if key.command in (PAUSE, CALL) else CARD
        icon, label = (
            ("resume", "Resume") if key.command == PAUSE and pointer.paused else (key.command, label)
        )
        draw_icon(canvas, icon, box.center() - QPointF(0, 26), 70, colour)
        canvas.text(around(box.center() + QPointF(0, 50), box.width() - 20, 44), label, 28, CARD, bold=True)
        if value:
            canvas.text(
                around(QPointF(box.center().x(), box.top() + 22), box.width() - 20, 28), value, 22, CARD
            )
        if looked_at:
            track = QRectF(box.x() + 30, box.bottom() - 24, box.width() - 60, 10)
            canvas.bar(track, pointer.progress, CARD, "")


def _switches(controller: PaletteController) -> dict[str, bool]:
    return {ZOOM: controller.zoom, READ: controller.reading, SOUNDS: controller.sounds}


def _caption(controller: PaletteController, command: str) -> tuple[str, str]:
    """A key's label, and the value that it changes."""
    if command in STEPS:
        name, _, _ = STEPS[command]
        return LABELS[command], VALUES[name].format(getattr(controller.pointer.options, name))
    on = _switches(controller).get(command)
    return LABELS[command] + ("" if on is None else " is on" if on else " is off"), ""


def _rounded(box: QRectF, radius: float = 18) -> QPainterPath:
    shape = QPainterPath()
    shape.addRoundedRect(box, radius, radius)
    return shape
