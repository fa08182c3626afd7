"""The face methods' parts, each imported only when it is chosen."""

from ..formats.model import Model
from .stages import GazeMapper, Observer


def make_observer(method: str) -> Observer:
    if method == "face":
        from .face.face_observer import FaceObserver

        return FaceObserver()
    if method == "face-classic":
        from .baselines.face_paper.observer import ClassicFaceObserver

        return ClassicFaceObserver()
    raise ValueError(f"there is no method {method}")


def make_mapper(model: Model) -> GazeMapper:
    if model.method == "face":
        from .face.face_mapper import FaceMapper

        return FaceMapper(model)
    from .baselines.face_paper.mapper import ClassicFaceMapper

    return ClassicFaceMapper(model)
