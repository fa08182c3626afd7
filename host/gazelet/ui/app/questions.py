"""Setting the app up: the few things that only a carer knows."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from gazelet.app.answers import Answers
from gazelet.app.entries import app_command
from gazelet.calibration.display import CancelledError
from gazelet.calibration.procedure import path_in_use
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet.records.monitor import Monitor
from gazelet.sources.cameras import NamedCamera, list_cameras
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, usable_profile
from gazelet.ui.app.connecting import connect_to
from gazelet.ui.app.dialog import PICTURE, Dialog, Question
from gazelet.ui.camera_picture import draw_camera
from gazelet.ui.canvas import Canvas, Paint
from gazelet.ui.desktop import monitors
from gazelet.ui.window import take_waiting
from gazelet_firmware.protocol.messages import MAX_PREVIEW_PX

YES, NO, OTHER = "Yes", "No", "Try another"
STRIP, FACE, PRINT = "The paper strip", "Nothing", "Print the strip"
KEEP, CALIBRATE = "Keep it", "Calibrate again"
LOOK_AGAIN_S = 2.0


@dataclass(frozen=True)
class Setup:
    answers: Answers
    at_login: bool
    calibrates: bool


class Questions:
    """One that is not answered within `patience_s` raises CancelledError. Nothing is changed here."""

    def __init__(self, dialog: Dialog, source: str | None, patience_s: float) -> None:
        self._dialog = dialog
        self._source = source
        self._patience_s = patience_s

    def ask(self) -> Setup:
        monitor = self._monitor()
        camera, profile = self._camera()
        if profile and not self._keeps_calibration():
            profile = None
        method = profile.method if profile else self._method()
        head_movement = profile.head_movement if profile else self._head_movement()
        answers = Answers(camera, monitor.name, method, head_movement, app_command()[0])
        return Setup(answers, self._at_login(), not profile)

    def _ask(self, title: str, detail: str, keys: Mapping[str, str], picture: Paint | None = None) -> str:
        if answer := self._dialog.ask(Question(title, detail, keys, picture), self._patience_s):
            return answer
        raise CancelledError("Nobody answered.")

    def _monitor(self) -> Monitor:
        present = monitors()
        for monitor in cycle(present):
            self._dialog.move_to(monitor)
            detail = "gazelet points on one screen: the one that the camera is fixed to."
            keys = {YES: "", NO: "Ask on the next screen"}
            if len(present) == 1 or self._ask("Is the camera on this screen?", detail, keys) == YES:
                break
        return monitor

    def _camera(self) -> tuple[NamedCamera, Profile | None]:
        """With the calibration that it already has."""
        for turn in count():
            cameras = self._await_cameras()
            camera = cameras[turn % len(cameras)]
            with ExitStack() as cleanup:
                try:
                    client = cleanup.enter_context(connect_to(camera, self._dialog))
                    client.stream(preview_px=MAX_PREVIEW_PX, calibrating=True)
                except CancelledError:
                    raise
                except GazeletError as error:
                    again = OTHER if len(cameras) > 1 else "Try again"
                    self._ask(f"{camera.name} cannot be used", str(error), {again: ""})
                    continue
                detail = f"{camera.name}. The person's face should be in the picture."
                keys = {YES: "", OTHER: f"{len(cameras)} found" if len(cameras) > 1 else "Plug it in first"}
                if self._ask("Use this camera?", detail, keys, partial(_paint_camera, client)) == YES:
                    path = path_in_use(client) if client.screen else None
                    break
        return camera, usable_profile(path) if path else None

    def _await_cameras(self) -> list[NamedCamera]:
        if self._source:
            return [NamedCamera(self._source, self._source)]
        detail = "Plug in a webcam or a gazelet device.\n\nA device takes a minute to start."
        waited_s = 0.0
        while not (cameras := list_cameras()):
            if (waited_s := waited_s + LOOK_AGAIN_S) > self._patience_s:
                raise CancelledError("No camera came.")
            self._dialog.ask(Question("No camera was found", detail), LOOK_AGAIN_S)
        return cameras

    def _keeps_calibration(self) -> bool:
        detail = "It holds for the same person and camera, with the camera in the same place."
        return self._ask("There is a calibration already", detail, {KEEP: "", CALIBRATE: ""}) == KEEP

    def _method(self) -> str:
        detail = (
            "A striped paper strip, taped to spectacles, makes pointing steadier from day to day.\n\n"
            "You can start with nothing, and change later."
        )
        keys = {STRIP: "It is on their spectacles now", FACE: "Just their face", PRINT: "Opens a PDF"}
        while (answer := self._ask("What will the person wear?", detail, keys)) == PRINT:
            detail = f"Print its first page at 100%, and follow its steps.\n\nThe PDF is {_open_strip()}"
        return "strip" if answer == STRIP else "face"

    def _head_movement(self) -> bool:
        detail = "If they can, they will be asked to turn and nod a little, so that they may move afterwards."
        keys = {NO: "Or only with effort", YES: "Easily"}
        return self._ask("Can the person move their head?", detail, keys) == YES

    def _at_login(self) -> bool:
        detail = "Then pointing starts by itself after a restart, as soon as someone has logged in."
        keys = {YES: "Best for everyday use", NO: "I will open it myself"}
        return self._ask("Start gazelet at every login?", detail, keys) == YES


def _paint_camera(client: Client, canvas: Canvas) -> None:
    with suppress(GazeletError):  # the picture goes, which says enough
        take_waiting(client, 0.0)
    draw_camera(canvas, PICTURE, None if client.problem else client.preview, details=False)


def _open_strip() -> Path:
    from gazelet.printable.sheet import make_pdf

    write_atomically(path := profile_store.home() / "gazelet-strip.pdf", make_pdf("a4"))
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
    return path
