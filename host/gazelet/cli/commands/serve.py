"""Serve gaze to other programs: Open Gaze, LSL, OptiKey or a WebSocket."""

import ipaddress
import re
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Protocol

import typer

from gazelet.analysis.evaluation import require_calibrated
from gazelet.calibration.plans import PLAN_NAMES
from gazelet.cli import options
from gazelet.cli.gaze_screen import gaze_screen
from gazelet.cli.open_display import find_monitor, open_display
from gazelet.cli.results import warn
from gazelet.cli.streaming import stream_samples
from gazelet.client.client import Client, connect
from gazelet.client.player import Player
from gazelet.errors import GazeletError
from gazelet.link.feed import Item
from gazelet.link.transport import DeviceLostError
from gazelet.outputs.drift_requests import DriftRequests
from gazelet.outputs.event_loop import NetworkThread
from gazelet.outputs.lsl import LslOutput
from gazelet.outputs.opengaze.calibrating import BRIEF, Calibrator, decline
from gazelet.outputs.opengaze.server import OpenGazeOutput
from gazelet.outputs.opengaze.session import Request
from gazelet.outputs.optikey import OptiKeyOutput
from gazelet.outputs.websocket import WebSocketOutput
from gazelet_firmware.formats.method_table import follows_head

PLANS = (BRIEF, *PLAN_NAMES)


class Output(Protocol):
    def send(self, item: Item) -> None: ...

    def close(self) -> None: ...


def command(
    opengaze: Annotated[
        int | None, typer.Option(metavar="PORT", min=0, max=65535, help="Open Gaze API. Clients expect 4242.")
    ] = None,
    websocket: Annotated[
        int | None, typer.Option(metavar="PORT", min=0, max=65535, help="JSON, and an example page.")
    ] = None,
    optikey: Annotated[
        int | None, typer.Option(metavar="PORT", min=1, max=65535, help="UDP to OptiKey, which expects 6666.")
    ] = None,
    lsl: Annotated[bool, typer.Option("--lsl", help="Lab Streaming Layer. It needs --host 0.0.0.0.")] = False,
    log: Annotated[Path | None, typer.Option(help="Also write a new gaze log, with the markers.")] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets the network in.")
    ] = "127.0.0.1",
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(help="A site whose pages may use the WebSocket, like http://localhost:8000."),
    ] = None,
    learn: Annotated[
        bool,
        typer.Option("--learn", help="Let clients correct the gaze, by confirmed looks and drift checks."),
    ] = False,
    source: options.SourceOption = None,
    profile: options.ProfileOption = None,
    method: options.MethodOption = None,
    plan: Annotated[
        str | None,
        typer.Option(
            callback=options.one_of(PLANS), help=f"For Open Gaze: {', '.join(PLANS)}. Left out: quick."
        ),
    ] = None,
    still_head: options.StillHeadOption = False,
    monitor: options.MonitorOption = None,
    screen: options.ScreenOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    seconds: options.SecondsOption = None,
) -> None:
    """Serve gaze to other programs, until Ctrl-C. Turn on one output or several.

    With --opengaze it needs no calibration to start: the client asks for one.
    A gaze log, a recording or a video as --source is played at its own pace, over and over.
    """
    if opengaze is None and websocket is None and not optikey and not lsl:
        raise GazeletError(
            "Nothing to serve. Give --opengaze 4242, --websocket 4243, --optikey 6666 or --lsl."
        )
    if learn and websocket is None and opengaze is None:
        raise GazeletError("Only a client can teach it. Add --websocket 4243 or --opengaze 4242.")
    if lsl and _is_loopback(host):
        raise GazeletError(
            "LSL cannot be kept to this computer: any other on the network could read the gaze. "
            "If you trust the network, add --host 0.0.0.0."
        )
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        client: Client | Player
        if source and _is_stored(source):
            from gazelet.cli.open_player import open_player  # loads OpenCV

            client = stack.enter_context(open_player(Path(source), profile, method, screen, screen_mm))
            chosen = client.screen
        else:
            client = stack.enter_context(connect(source, profile=profile))
            if not client.info.live:
                raise GazeletError(
                    "Clients expect gaze as it happens, and this source is not live. Use `gazelet track`."
                )
            if opengaze is None:
                client.require_gaze(method)
            known = client.screen or client.info.simulated_screen or screen
            fallback = None if known else find_monitor(client, monitor).screen
            chosen = gaze_screen(client, screen, screen_mm, fallback)
        drift = DriftRequests(client, learn)
        network = stack.enter_context(closing(NetworkThread()))
        descriptions: list[str] = []

        def start(output: Output, description: str) -> None:
            stack.enter_context(closing(output))
            stack.enter_context(client.listening(output.send))
            descriptions.append(description)

        gazepoint = None
        if opengaze is not None:
            gazepoint = OpenGazeOutput(network, (host, opengaze), chosen, drift.mark)
            start(gazepoint, f"Open Gaze: {host}, port {gazepoint.port}")
        if websocket is not None:
            confirm = client.confirm if learn else None
            web = WebSocketOutput(
                network, (host, websocket), chosen, drift.mark, allow_origin or (), confirm, drift.check
            )
            start(web, f"WebSocket and example page: {web.page_url}")
        if optikey:
            start(OptiKeyOutput(chosen, optikey), f"OptiKey: UDP to 127.0.0.1, port {optikey}")
            descriptions.append("  Drift stops its gaze. To go on regardless, shut your eyes for 3 seconds.")
        if lsl:
            start(LslOutput(chosen), "LSL, on every network interface")
        if log:
            stack.enter_context(client.log(log, chosen, distance_mm))
            descriptions.append(f"Log: {log}")
        calibrator = None
        if isinstance(client, Player):
            descriptions.append(f"Playing {source}, over and over. This is not live gaze.")
            samples = client.play(seconds)
        else:
            if correction := client.describe_correction():
                descriptions.append(f"The gaze has a learned correction: {correction}")
            show = partial(
                open_display, client, monitor, client.profile_path(profile), guided=plan in PLAN_NAMES
            )
            method = method or client.method
            moving = follows_head(method, plan) and not still_head
            calibrator = Calibrator(client, chosen, method, show, plan, moving)
            if gazepoint:
                calibrator.prepare()
            samples = stream_samples(client, seconds, show_progress=False)
        print("\n".join(descriptions), flush=True)
        for sample in samples:
            _answer(drift)
            if not (gazepoint and calibrator):
                require_calibrated(sample)
            if gazepoint and gazepoint.requests and not (request := gazepoint.requests.popleft()).cancelled:
                if calibrator:
                    _calibrate(calibrator, request)
                else:
                    warn("A file cannot be calibrated, and plays on as it is.")
                    decline(request, chosen)


def _is_stored(source: str) -> bool:
    """As everywhere, a camera's name goes before a folder of that name."""
    return not re.fullmatch(r"(usb|webcam|sim)(:.*|\d*)", source) and (
        Path(source).is_file() or Path(source).is_dir()
    )


def _answer(drift: DriftRequests) -> None:
    try:
        drift.answer()
    except GazeletError as error:
        warn(f"A drift check failed. {error}")


def _calibrate(calibrator: Calibrator, request: Request) -> None:
    try:
        print(calibrator.run(request), flush=True)
    except GazeletError as error:
        warn(f"The calibration failed, and nothing has changed. {error}")
    with suppress(DeviceLostError):  # the stream restarts on reconnection
        calibrator.client.stream()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return True  # a name could stand for anything
