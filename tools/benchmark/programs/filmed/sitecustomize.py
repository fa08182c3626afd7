"""With this folder on PYTHONPATH, the app's webcam plays the decoded frames in $GAZELET_FILM."""

import os
import sys
import time
from itertools import cycle

FRAME_RATE = 30


class Film:
    """As much of cv2.VideoCapture as is used."""

    def __init__(self, _index: int) -> None:
        import numpy as np

        frames = list(np.asarray(np.load(os.environ["GAZELET_FILM"], mmap_mode="r")))
        self._frames = cycle(frames + frames[-2:0:-1])

    def grab(self) -> bool:
        time.sleep(-time.perf_counter() % (1 / FRAME_RATE))
        return True

    def retrieve(self) -> tuple[bool, object]:
        return True, next(self._frames)

    def get(self, *_: object) -> int:
        return 0

    set = release = get


if "--supervised" in sys.orig_argv:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as gazelet would have, before numpy is loaded
    import cv2

    vars(cv2)["VideoCapture"] = Film
