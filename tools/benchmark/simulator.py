"""The simulator's CPU time for one frame, with a freely moving head."""

import time
from statistics import fmean

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from tools.benchmark.job import Job
from tools.benchmark.tables import figure, print_table

RIGS = {
    "320x240, grey": Rig(frame_width=320, frame_height=240),
    "640x480, grey": Rig(),
    "640x480, colour": Rig(colour=True),
    "1920x1080, grey": Rig(frame_width=1920, frame_height=1080),
}
PEOPLE = 4
FRAMES_EACH = 30


def frame_s(rig: Rig, seed: int) -> float:
    camera = SimulatedCamera(Person.from_seed(seed), rig, frame_rate=2)
    camera.head_motion = "free"
    camera.read()
    start_s = time.process_time()
    for _ in range(FRAMES_EACH):
        camera.read()
    return (time.process_time() - start_s) / FRAMES_EACH


def measure(job: Job) -> None:
    seeds = range(job.studio.seed, job.studio.seed + PEOPLE)
    rows = ([name, figure(1000 * fmean(frame_s(rig, seed) for seed in seeds))] for name, rig in RIGS.items())
    print_table("Drawing a simulated frame, ms of CPU", ["Frame", "Mean"], rows)
