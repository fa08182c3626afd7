"""The re-detection schedule: where to run the slow face detector, and how often."""

from ...imaging.frame import Frame
from .detection import Face, FaceDetector

# Ways to see a whole frame, as a zoom and a roll. The cascade knows only upright faces.
_VIEWS = ((1.0, 0.0), (1.0, 0.35), (1.0, -0.35), (2.0, 0.0))
_OTHER_VIEW = 3  # One search in so many takes an unusual view.
_IDLE, _IDLE_PACE = 12, 3  # After so many frames without a face, only one in so many is searched.


class SearchSchedule:
    def __init__(self) -> None:
        self._detector = FaceDetector()
        self.reset()

    def reset(self) -> None:
        self._usual = self._taken = self._other = 0  # views
        self._empty_frames = self._search_count = 0

    def rests(self) -> bool:
        """Called once for each frame that needs a search."""
        self._empty_frames += 1
        if self._empty_frames <= _IDLE:
            return False
        self._usual = 0
        return self._empty_frames % _IDLE_PACE > 0

    def succeed(self) -> None:
        """The last search showed a face, so its view comes first from now on."""
        self._usual, self._empty_frames = self._taken, 0

    def faces(self, frame: Frame, last: Face | None) -> list[Face]:
        """Near the last face, or else in a view of the whole frame; in two, if it has only just gone."""
        self._taken = self._usual
        faces = self._detector.near(frame, last) if last and self._empty_frames <= _IDLE else []
        if _any_likely(faces):
            return faces
        self._search_count += 1
        just_gone, faces = last and self._empty_frames <= len(_VIEWS), []
        if just_gone or self._search_count % _OTHER_VIEW:
            faces = self._detector.anywhere(frame, *_VIEWS[self._usual])
            if not just_gone or _any_likely(faces):
                return faces
        self._other = self._other % (len(_VIEWS) - 1) + 1
        other = (self._usual + self._other) % len(_VIEWS)
        others = self._detector.anywhere(frame, *_VIEWS[other])
        if _any_likely(others):
            self._taken = other
        return others + faces


def _any_likely(faces: list[Face]) -> bool:
    return any(face.hits > 1 for face in faces)
