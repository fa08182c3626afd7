"""Run the device's loop behind a serial port on this computer."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from gazelet.sources.emulator import Emulator
from gazelet.sources.method_follower import follow_method
from gazelet.sources.open_source import open_camera
from gazelet_firmware.device.file_store import FileStore

WARM_UP_READINGS = 3


def command(
    source: Annotated[
        str, typer.Option(help="Its camera: sim[:SEED], webcam[:N], a video, a recording or a folder.")
    ] = "sim",
    store: Annotated[
        Path | None, typer.Option(help="A folder that keeps its model and settings. Left out: memory.")
    ] = None,
    lockstep: Annotated[
        bool, typer.Option("--lockstep", help="The simulator takes a frame whenever the host reads one.")
    ] = False,
    socket: Annotated[
        bool, typer.Option("--socket", help="Use a loopback socket in place of a pseudo-terminal.")
    ] = False,
) -> None:
    """Run the device's loop behind a serial port on this computer, until Ctrl-C.

    It prints the port, which other commands take as --source.
    """
    if store:
        store.mkdir(0o700, parents=True, exist_ok=True)  # a model is made from pictures of the eyes
    camera = open_camera(source, lockstep=lockstep)
    emulator = Emulator(camera, FileStore(str(store)) if store else None, use_socket=socket)
    follow_method(emulator.device)
    # The first frames compile kernels, and a host would give up waiting for an answer.
    while camera.live and emulator.device.sequence < WARM_UP_READINGS:
        emulator.device.step()
    with emulator:
        print(emulator.port, flush=True)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(3600)
