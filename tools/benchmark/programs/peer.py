"""Times another tracker, in that tracker's own environment.

Each line of input is JSON. An object gives a `scene` and its `files`, and a list gives frame numbers to time.
Each is answered with a line of [seconds, whether a face was found] for each frame.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import cv2

Finder = Callable[[Any], bool]


def facemesh(scene: str) -> Finder:
    import mediapipe

    mesh = mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=scene == "cold", refine_landmarks=True)
    return lambda rgb: bool(mesh.process(rgb).multi_face_landmarks)


def eyetrax(landmarker: str) -> Finder:
    """Given its model's file, it downloads nothing. Its last step, a ridge regression, is left out."""
    from eyetrax import GazeEstimator  # type: ignore[import-not-found]

    estimator = GazeEstimator(face_landmarker_model=landmarker)
    return lambda bgr: estimator.extract_features(bgr)[0] is not None


def main(landmarker: str = "") -> None:
    pictures: list[Any] = []
    for request in map(json.loads, sys.stdin):
        timings = []
        if isinstance(request, dict):
            find = eyetrax(landmarker) if landmarker else facemesh(request["scene"])
            flags = cv2.IMREAD_COLOR if landmarker else cv2.IMREAD_COLOR_RGB
            pictures = [cv2.imread(file, flags) for file in request["files"]]
        else:
            for index in request:
                start_s = time.perf_counter()
                found = find(pictures[index])
                timings.append((time.perf_counter() - start_s, found))
        print(json.dumps(timings), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
