"""The face methods' parts, each imported only when it is chosen."""

from ..model import Model
from ..roles import GazeMapper, Observer


def make_observer(method: str) -> Observer:
    if method == "face":
        from .observer import FaceObserver

        return FaceObserver()
    if method == "face-classic":
        from .classic.observer import ClassicFaceObserver

        return ClassicFaceObserver()
    raise ValueError(f"there is no method {method}")


def make_mapper(model: Model) -> GazeMapper:
    if model.method == "face":
        from .mapper import FaceMapper

        return FaceMapper(model)
    from .classic.mapper import ClassicFaceMapper

    return ClassicFaceMapper(model)
