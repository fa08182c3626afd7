"""The camera's preview, mirrored, with what the tracker found in it."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath

from gazelet.records.preview import Preview
from gazelet.ui.canvas import FAINT, GLOW, NIGHT, Canvas, fitted

OUTLINE, PUPIL, LID = "#3ee08a", "#ff5a4f", "#ffd23e"


def draw_camera(canvas: Canvas, room: QRectF, preview: Preview | None, *, details: bool) -> None:
    if not preview:
        canvas.box(room, NIGHT)
        canvas.text(room, "No picture from the camera", 30, FAINT)
        return
    painter, box = canvas.painter, fitted(preview.width, preview.height, room)
    scale = box.width() / preview.width
    image = QImage(
        preview.pixels, preview.width, preview.height, preview.width, QImage.Format.Format_Grayscale8
    )
    frame = QPainterPath()
    frame.addRoundedRect(box, 18, 18)
    painter.save()
    painter.setClipPath(frame & painter.clipPath())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(box.topRight())
    painter.scale(-1, 1)
    painter.drawImage(QRectF(0, 0, box.width(), box.height()), image)

    def at(x_px: float, y_px: float) -> QPointF:
        return QPointF(*preview.place(x_px, y_px)) * scale

    shapes = [(preview.outline, OUTLINE)] + [(window, GLOW) for window in preview.windows if details]
    for corners, colour in shapes:
        canvas.line((at(*corner) for corner in corners + corners[:1]), colour, 3)
    sample = preview.sample
    eyes = (
        (sample.left_x_px, sample.left_y_px, preview.left_lids_px),
        (sample.right_x_px, sample.right_y_px, preview.right_lids_px),
    )
    for x, y, (upper, lower) in eyes:
        if math.isnan(x):
            continue
        if not details:
            canvas.circle(at(x, y), 20, edge=OUTLINE, width=3)
            continue
        canvas.circle(at(x, y), 3.5, PUPIL)
        for lid_y in (y - upper, y + lower):
            if not math.isnan(lid_y):
                canvas.line((at(x, lid_y) - QPointF(16, 0), at(x, lid_y) + QPointF(16, 0)), LID, 2.5)
    painter.restore()
