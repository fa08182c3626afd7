"""Each method's observer and mapper. The face modules load late: a microcontroller has no numpy."""

from ..formats.method_table import METHOD_TABLE
from ..formats.model import Model
from .baselines import strip_paper, strip_paper_window
from .eyes.iris_finder import EyeFinder
from .gaze.gaze_mapper import Mapper
from .stages import GazeMapper, Observer
from .strip.strip_observer import WINDOW, StripObserver


def make_observer(name: str, model: "Model | None" = None) -> Observer:
    method = METHOD_TABLE.get(name)
    if method is None:
        raise ValueError(f"there is no method {name}")
    if method.wears_strip and method.baseline:
        version = strip_paper.observation_version(model)
        observer = StripObserver(strip_paper.ClassicEyeFinder(version), strip_paper_window.WINDOW)
        observer.observation.version = version
        return observer
    if method.wears_strip:
        return StripObserver(EyeFinder(*WINDOW), WINDOW)
    if method.baseline:
        from .baselines.face_paper.observer import ClassicFaceObserver

        return ClassicFaceObserver()
    from .face.face_observer import FaceObserver

    # A glance moves the first gaze by a pixel or so, and a model of version 1 keeps exactly its own.
    return FaceObserver(offers_candidates=model is not None, glances=model is None or bool(model.templates))


def make_mapper(model: Model) -> GazeMapper:
    method = METHOD_TABLE[model.method]
    if method.wears_strip:
        return strip_paper.ClassicMapper(model) if method.baseline else Mapper(model)
    if method.baseline:
        from .baselines.face_paper.mapper import ClassicFaceMapper

        return ClassicFaceMapper(model)
    from .face.face_mapper import FaceMapper

    return FaceMapper(model)
