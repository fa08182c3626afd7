"""The re-detection schedule: where to run the slow face detectors, and how often."""

import math
from collections.abc import Iterator
from itertools import cycle

from ...imaging.frame import Frame
from .detection import Face, FaceDetector, could_show_a_face
from .eye_pairs import EyePairDetector

# The cascade knows only upright faces. Its other views of a whole frame: a zoom, and a roll from the usual.
_VIEWS = ((1, 20), (2, 0), (1, -20), (1, 90), (1, -90), (1, 180), (1, 45), (1, -45), (1, 135), (1, -135))
_IDLE, _IDLE_PACE = 12, 3  # After so many frames without a face, only one in so many is searched.
_FRAME_NS, _MOST_TURNS = 33_000_000, 6  # A slow camera's frame gets the searches of several.


class SearchSchedule:
    def __init__(self) -> None:
        self._cascade, self._pairs = FaceDetector(), EyePairDetector()
        self.reset()

    def reset(self) -> None:
        self._usual_zoom = self._zoom = 1
        self._empty_frames = 0
        self._turns, self._views = cycle(("other", "usual", "other", "pairs")), cycle(_VIEWS)

    def succeed(self) -> None:
        """The last search showed a face, so its zoom comes first from now on."""
        self._usual_zoom, self._empty_frames = self._zoom, 0

    def glance(self, frame: Frame) -> list[Face]:
        return self._cascade.glance(frame) if could_show_a_face(frame) else []

    def searches(
        self, frame: Frame, last: Face | None, gap_ns: int, *, everyone: bool
    ) -> Iterator[list[Face]]:
        """The faces of each search that this frame is due. Stop asking once one of them is good."""
        if not could_show_a_face(frame):
            return
        self._empty_frames += 1
        idle, roll = self._empty_frames > _IDLE, last.roll if last else 0.0
        if idle:
            self._usual_zoom = 1
        self._zoom = self._usual_zoom
        if last and not (idle or everyone):
            yield self._cascade.near(frame, last)
        for turn in self._turns_due(min(gap_ns // _FRAME_NS, _MOST_TURNS)):
            self._zoom, degrees = next(self._views) if turn == "other" else (self._usual_zoom, 0)
            if turn == "pairs":
                pairs = self._pairs.anywhere(frame)
                faces = [face for pair in pairs for face in self._cascade.near(frame, pair)]
                # The pairs were picked for looking like faces, so the cascade's word counts for less.
                yield [face._replace(hits=face.hits // 3) for face in faces] + pairs
            else:
                # Whole steps of 15 degrees keep a head that leans a little from tilting the view.
                view_deg = 15 * int(math.degrees(roll) / 15) + degrees
                yield self._cascade.anywhere(frame, self._zoom, math.radians(view_deg))

    def _turns_due(self, count: int) -> list[str]:
        if self._empty_frames > _IDLE:
            return [
                next(self._turns) for _ in range(count // _IDLE_PACE or self._empty_frames % _IDLE_PACE == 0)
            ]
        if self._empty_frames == 1 or count > 1:
            return ["usual", "pairs"] + ["other"] * (count - 2)
        return [next(self._turns)]
