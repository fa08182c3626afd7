"""What a device says of itself."""

from dataclasses import dataclass, fields
from typing import Any

from gazelet.errors import GazeletError
from gazelet.files.json_document import Document
from gazelet.link.connection import Connection
from gazelet.link.transport import DeviceLostError
from gazelet.screen import Screen
from gazelet_firmware.protocol.messages import Hello, Identity

HELLO_TIMEOUT_SHARE = 0.5


@dataclass(frozen=True)
class DeviceInfo:
    firmware: str
    python: str
    live: bool  # False in lock-step: it takes a frame only when one is read, and keeps its own time
    capabilities: tuple[str, ...]
    camera: dict[str, Any]  # its name, and whatever else the camera tells
    # Of the stored model, and never of one on trial.
    method: str
    model_id: str  # empty when there is none
    model_problem: str
    screen: Screen | None

    @property
    def plays_file(self) -> bool:
        return "frame_count" in self.camera

    @property
    def lens_known(self) -> bool:
        """Without the camera's focal length, a sample's `distance_mm` is a guess."""
        return bool(self.camera.get("lens_known"))

    @property
    def simulated_screen(self) -> Screen | None:
        """What the person looks at, where that person is simulated."""
        return Document(self.camera, "The camera").screen() if self.camera.get("simulated") else None


def identify(connection: Connection) -> DeviceInfo:
    transport = connection.transport
    try:
        facts = connection.request(Hello(), Identity, HELLO_TIMEOUT_SHARE * transport.reply_timeout_s).facts
    except DeviceLostError as error:
        heard = "only echoes" if connection.decoder.echoed_count else "does not answer"
        raise DeviceLostError(
            f"{transport.name} {heard}: it is not a gazelet, or its firmware has not started. "
            "Give a new device a minute, or leave out --source to find it."
        ) from error
    try:
        screen = Screen(*facts["screen_px"]) if facts["screen_px"] else None
        stated: dict[str, Any] = facts | {"capabilities": tuple(facts["capabilities"]), "screen": screen}
        return DeviceInfo(*(stated[field.name] for field in fields(DeviceInfo)))
    except (KeyError, TypeError) as error:
        raise GazeletError(
            f"{transport.name} described itself wrongly ({error}). Update its firmware."
        ) from error
