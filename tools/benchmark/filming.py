"""Recordings of a simulated person, in colour, for the benchmark to work on."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from gazelet.calibration.plans import Plan, calibration_plan, plan_of
from gazelet.records.frames import Image
from gazelet.simulator.camera import USUAL_RIG, SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig
from gazelet.sources.simulated import rig_for
from gazelet.storage.recording import RecordingWriter
from gazelet_firmware.formats.method_table import follows_head

FRAME_RATE = 30
FILM = plan_of([(0.3, 0.3), (0.7, 0.6), (0.4, 0.8)], 1.0)
ROOM_COUNT = 10
JPEG_QUALITY = 90


@dataclass(frozen=True)
class Shoot:
    rig: Rig
    seed: int
    moving: bool

    @classmethod
    def suiting(cls, method: str, size: str, seed: int, *, small_eyes: bool = False) -> "Shoot":
        """With `small_eyes` more pixels widen the view. Otherwise they magnify it."""
        width, height = map(int, size.split("x"))
        rig = replace(rig_for(method), frame_width=width, frame_height=height, colour=True)
        if small_eyes:
            rig = replace(rig, focal_px=USUAL_RIG.lens.focal_px)
        return cls(rig, seed, follows_head(method))

    @property
    def name(self) -> str:
        rig = self.rig
        return f"{self.seed}-{rig.frame_width}-{rig.lens.focal_px:.0f}-{rig.strip}-{self.moving}"

    def make(self, folder: Path) -> None:
        """Appears whole or not at all."""
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            self._fill(Path(draft, "shoot"))
            Path(draft, "shoot").rename(folder)

    def _fill(self, folder: Path) -> None:
        """Large frames are slow to draw, and their calibration has only to work."""
        usual = self.rig.frame_width == USUAL_RIG.frame_width and self.moving
        plan, frame_rate = ("standard", FRAME_RATE) if usual else ("quick", FRAME_RATE // 3)
        self._record(folder / "calibration", calibration_plan(plan), frame_rate)
        self._record(folder / "test", FILM, FRAME_RATE)
        (folder / "empty").mkdir()
        for index in range(ROOM_COUNT):
            camera = SimulatedCamera(Person.from_seed(index), replace(self.rig, blinds=index % 2 == 0))
            camera.leave()
            camera.read()
            (folder / "empty" / f"{index}.jpg").write_bytes(_jpeg(camera.image))

    def _record(self, folder: Path, plan: Plan, frame_rate: int) -> None:
        camera = SimulatedCamera(Person.from_seed(self.seed), self.rig, frame_rate=frame_rate)
        camera.head_motion = "free" if self.moving else "still"
        screen = self.rig.screen
        writer = RecordingWriter(folder, screen, self.rig.distance_mm)
        for step in plan.steps:
            target = step.place[0] * screen.width_px, step.place[1] * screen.height_px
            camera.look_at(*target)
            for _ in range(round(step.duration_s * frame_rate)):
                time_s = camera.read().captured_ns / 1e9
                writer.add(_jpeg(camera.image), time_s, target, self.rig.lens.focal_px)


def _jpeg(rgb: Image) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
