"""Print the simulator's CPU time for one frame, with a freely moving head, on one thread."""

import time

import cv2

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig

RIGS = {
    "640 x 480, grey": Rig(),
    "640 x 480, colour": Rig(colour=True),
    "320 x 240, grey": Rig(frame_width=320, frame_height=240),
    "1920 x 1080, grey": Rig(frame_width=1920, frame_height=1080),
}
PEOPLE = 5
FRAMES_EACH = 70


def main() -> None:
    cv2.setNumThreads(1)
    start = time.process_time()
    SimulatedCamera(Person.from_seed(0)).read()
    print(f"first frame: {time.process_time() - start:.1f} s")
    for name, rig in RIGS.items():
        total_s = 0.0
        for seed in range(PEOPLE):
            camera = SimulatedCamera(Person.from_seed(seed), rig, frame_rate=5)
            camera.head_motion = "free"
            camera.read()
            start = time.process_time()
            for _ in range(FRAMES_EACH):
                camera.read()
            total_s += time.process_time() - start
        print(f"{name}: {1000 * total_s / (PEOPLE * FRAMES_EACH):.1f} ms")


if __name__ == "__main__":
    main()
