"""What `gazelet doctor` checks, and what it advises."""

import math
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.records.preview import Preview
from gazelet.records.sample import Sample
from gazelet_firmware import __version__
from gazelet_firmware.boards.pi.slots import firmware_id
from gazelet_firmware.formats.method_table import BRIGHTNESS, STRIP_PX, wears_strip

from .bundle import FIRMWARE
from .inspection import board_facts

PREVIEW_PX = 64
SILENCE_S = 10.0
LEAST_RATE_HZ = 20
LEAST_SEEN_SHARE = 0.7
HOT_C = 80  # a Pi slows itself down from here
UDEV_ADVICE = (
    "Or, once for all users: gazelet doctor --udev-rule | sudo tee /etc/udev/rules.d/70-gazelet.rules"
)


@dataclass(frozen=True)
class Check:
    topic: str
    finding: str
    advice: str = ""  # empty when all is well


def open_port(source: str | None) -> tuple[Client | None, Check]:
    try:
        client = connect(source)
    except GazeletError as error:
        if "may not open" in str(error) and sys.platform == "linux":
            return None, Check("Permissions", "the port is not yours to open", f"{error} {UDEV_ADVICE}")
        return None, Check("Port", "no device answers", str(error))
    return client, Check("Port", f"{client.connection.transport.name} opens and answers")


def examine(client: Client, seconds: float) -> Iterator[Check]:
    facts = board_facts(client)
    yield _versions(client, facts)
    yield from check_board(facts)
    samples, previews = _watch(client, seconds)
    if client.problem or not previews:
        yield Check("Camera", "gives no frames", client.problem or "Unplug the device and plug it in again.")
        return
    first = previews[0]
    yield Check("Camera", f"{client.info.camera['name']}, {first.frame_width} x {first.frame_height}")
    yield from check_view(samples, previews, client.method)
    yield _calibration(client, samples)
    if client.damaged_count > 1:  # the first may be what an earlier program left half read
        yield Check("Link", f"{client.damaged_count} damaged packets", "Try a shorter cable, without a hub.")


def check_board(facts: dict[str, Any]) -> Iterator[Check]:
    if not facts:
        return
    yield Check("Board", f"{facts['board']}, firmware in {facts['memory_mb']:.0f} MB")
    if facts.get("low_voltage"):
        yield Check("Power", "the supply sags", "Use a USB 3 port or a powered hub, and a shorter cable.")
    if (degrees := facts.get("temperature_c")) is not None:
        yield Check("Heat", f"{degrees:.0f} C", "Give it air, or lower camera_rate_hz." * (degrees >= HOT_C))
    if facts.get("storage_kept") is False:
        yield Check("Storage", "a calibration will not outlive the power", "Write and flash the card again.")
    if facts.get("root_protected") is False:
        advice = "Take any overlayroot=disabled out of the card's cmdline.txt, or write and flash it again."
        yield Check("System", "is writable, so a pulled plug can damage the card", advice)
    if facts.get("settings_problem"):
        yield Check("Settings", "those on the card are ignored", facts["settings_problem"])
    if facts.get("update_failure"):
        yield Check("Update", facts["update_failure"], "See `gazelet doctor --log`, then update again.")


def check_view(samples: Sequence[Sample], previews: Sequence[Preview], method: str) -> Iterator[Check]:
    span_s = samples[-1].time_s - samples[0].time_s
    rate_hz = (samples[-1].sequence - samples[0].sequence) / span_s if span_s else 0.0
    advice = "Add light, since a dim room slows a camera. `gazelet doctor --benchmark` times the tracker."
    yield Check("Frame rate", f"{rate_hz:.0f} a second", advice * (rate_hz < LEAST_RATE_HZ))

    at_eyes = [preview.brightness for preview in previews if not math.isnan(preview.brightness)]
    level = statistics.median(at_eyes or [statistics.fmean(preview.pixels) for preview in previews])
    advice = "Light the face from the front, and have no window behind it." * (level < BRIGHTNESS[0])
    advice += "Move the lamp away, or out of the camera's view." * (level > BRIGHTNESS[1])
    yield Check("Light", f"{level:.0f} of 255 {'at the eyes' if at_eyes else 'over the picture'}", advice)

    head = "Strip" if wears_strip(method) else "Face"
    widths = [math.dist(*preview.outline[:2]) for preview in previews if preview.outline]
    if len(widths) < LEAST_SEEN_SHARE * len(previews):
        advice = "Wear the strip that `gazelet strip` prints. " * (head == "Strip")
        advice += "Face the camera from about 50 cm. `gazelet view` shows what it sees."
        yield Check(head, f"found in {len(widths)} of {len(previews)} pictures", advice)
        return
    width = statistics.median(widths)
    advice = f"It needs {STRIP_PX[0]} px. Sit closer." * (width < STRIP_PX[0])
    advice += f"It must be under {STRIP_PX[1]} px. Sit further back." * (width > STRIP_PX[1])
    yield Check(head, f"{width:.0f} px wide", advice * (head == "Strip"))

    seen = sum(sample.state not in ("blink", "eyes_lost", "no_head") for sample in samples)
    advice = "Turn any glare off your lenses, and lower the camera if the strip or a rim hides your eyes."
    few = seen < LEAST_SEEN_SHARE * len(samples)
    yield Check("Eyes", f"open in {seen} of {len(samples)} frames", advice * few)


def _versions(client: Client, facts: dict[str, Any]) -> Check:
    theirs, ours = client.info.firmware, __version__
    if "build" in facts:
        theirs, ours = f"{theirs} ({facts['build']})", f"{ours} ({firmware_id(FIRMWARE.parent)})"
    if theirs == ours:
        return Check("Versions", f"firmware and host are both {ours}")
    updates = "firmware" in client.info.capabilities
    advice = "Run `gazelet update`." if updates else "Put this release's firmware on the board."
    return Check("Versions", f"the firmware is {theirs} and the host {ours}", advice)


def _calibration(client: Client, samples: Sequence[Sample]) -> Check:
    if not (screen := client.screen):
        return Check("Calibration", client.info.model_problem or "there is none", "Run `gazelet calibrate`.")
    if any(sample.state == "other_camera" for sample in samples):
        return Check("Calibration", "was made with another camera", "Run `gazelet calibrate`.")
    if samples[-1].drifted:
        return Check("Calibration", "has stopped fitting", "Run `gazelet recenter`.")
    return Check("Calibration", f"{client.method}, for a screen of {screen.width_px} x {screen.height_px}")


def _watch(client: Client, seconds: float) -> tuple[list[Sample], list[Preview]]:
    client.stream(preview_px=PREVIEW_PX)
    samples: list[Sample] = []
    previews: list[Preview] = []
    while capture := client.read(SILENCE_S):
        samples.append(capture.sample)
        if client.preview and (not previews or client.preview is not previews[-1]):
            previews.append(client.preview)
        if capture.sample.time_s - samples[0].time_s >= seconds:
            break
    return samples, previews if samples else []
