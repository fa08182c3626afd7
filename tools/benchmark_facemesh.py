"""MediaPipe's half of benchmark.py, which runs it in MediaPipe's own environment.

The argument is an .npy file of RGB frames. Each line of input lists frame numbers, and is answered
with a line of [seconds, whether a face was found] for each.
"""

import json
import sys
import time

import mediapipe
import numpy as np


def main() -> None:
    frames = np.load(sys.argv[1])
    with mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) as mesh:
        for line in sys.stdin:
            timings = []
            for index in json.loads(line):
                start = time.perf_counter()
                faces = mesh.process(frames[index]).multi_face_landmarks
                timings.append((time.perf_counter() - start, bool(faces)))
            print(json.dumps(timings), flush=True)


if __name__ == "__main__":
    main()
