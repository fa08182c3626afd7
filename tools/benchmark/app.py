"""`gazelet app` on a virtual X desktop: how soon it points, and what it costs all day."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
from Xlib import X
from Xlib.display import Display
from Xlib.ext.xtest import fake_input

from gazelet import GazeletError, Screen, load_profile
from gazelet.app.answers import Answers, save_answers
from gazelet.app.entries import app_command
from gazelet.pointer.layout import MENU, PALETTE, grid_keys, tab_key
from gazelet.sources.cameras import NamedCamera
from gazelet.storage import profile_store
from gazelet_firmware.pointer.keys import PAUSE
from tools.benchmark.footage import SIZES, Footage, Order, read_picture
from tools.benchmark.job import MAIN_METHODS, Job
from tools.benchmark.latency import device_port
from tools.benchmark.processes import ENVIRONMENT, GAZELET, PROGRAMS
from tools.benchmark.tables import print_table, verdict

RUNS = 3
SETTLING_S, METERED_S, PATIENCE_S = 15.0, 20.0, 300.0  # it takes 10 s to find that nobody is there
START_GOAL_S, IDLE_GOAL = 3.0, 0.03


@contextmanager
def virtual_desktop(screen: Screen) -> Iterator[Display]:
    words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]
    size = f"{screen.width_px}x{screen.height_px}x24"
    with (
        subprocess.Popen(
            [*words, size], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
        ExitStack() as cleanup,
    ):
        assert server.stdout
        cleanup.callback(server.terminate)
        yield Display(f":{server.stdout.readline().strip()}")


@contextmanager
def running(display: Display, footage: Footage, device: bool) -> Iterator[tuple[int, float]]:
    """An app that has been set up. Gives its process id, and when it was launched."""
    with ExitStack() as cleanup:
        home = Path(cleanup.enter_context(TemporaryDirectory()))
        source = cleanup.enter_context(device_port(footage)) if device else "webcam"
        with patch.dict(os.environ, GAZELET_HOME=str(home)):
            profile_store.folder().mkdir()
            shutil.copy(footage.profile, profile_store.locate(None))
            save_answers(Answers(NamedCamera("A film", source), "", footage.method, True, app_command()[0]))
        variables = {name: value for name, value in ENVIRONMENT.items() if name != "WAYLAND_DISPLAY"}
        variables |= {"DISPLAY": display.get_display_name(), "GAZELET_HOME": str(home)}
        if not device:
            np.save(film := home / "film.npy", [read_picture(file)[..., ::-1] for file in footage.film])
            variables |= {"GAZELET_FILM": str(film), "PYTHONPATH": str(PROGRAMS / "filmed")}
        launched_s = time.perf_counter()
        app = cleanup.enter_context(subprocess.Popen([*GAZELET, "app"], env=variables))
        cleanup.callback(app.terminate)
        yield app.pid, launched_s


def await_that(happened: Callable[[], object], what: str) -> None:
    deadline_s = time.perf_counter() + PATIENCE_S
    while not happened():
        if time.perf_counter() > deadline_s:
            raise GazeletError(f"The app did not {what}.")
        time.sleep(0.01)


def await_pointing(display: Display) -> None:
    root = display.screen().root
    root.warp_pointer(0, 0)
    await_that(lambda: root.query_pointer().root_x, "point")


def await_window(display: Display, name: str) -> None:
    def shown() -> bool:
        windows = display.screen().root.query_tree().children
        return any(
            each.get_wm_name() == f"gazelet: {name}" and each.get_attributes().map_state for each in windows
        )

    await_that(shown, f"show its {name} window")


def pause(display: Display, screen: Screen) -> None:
    """As a carer does, with a real mouse. The tab that calls for help shows that it has worked."""
    pause_key = next(key for key in grid_keys(PALETTE, screen) if key.command == PAUSE)
    for name, key in (("tab", tab_key(MENU, screen, True, as_drawn=True)), ("palette", pause_key)):
        await_window(display, name)
        x, y = int(key.left + key.right) // 2, int(key.top + key.bottom) // 2
        fake_input(display, X.MotionNotify, x=x, y=y)
        for event in (X.ButtonPress, X.ButtonRelease):
            fake_input(display, event, X.Button1)
    await_window(display, "call")


def cpu_s(pid: int) -> float:
    """With its children's."""
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return ticks / os.sysconf("SC_CLK_TCK") + sum(cpu_s(int(child)) for child in children)


def core_share(pid: int) -> float:
    time.sleep(SETTLING_S)
    before_s = cpu_s(pid)
    time.sleep(METERED_S)
    return (cpu_s(pid) - before_s) / METERED_S


def with_nobody(footage: Footage, folder: Path) -> Footage:
    """One room, with a camera's noise: a picture that never changed would be taken for a frozen camera."""
    room, random = read_picture(footage.empty[0])[..., ::-1], np.random.default_rng(0)
    film = [folder / f"room-{index}.bmp" for index in range(10)]
    for file in film:
        cv2.imwrite(str(file), room ^ random.integers(0, 4, room.shape, np.uint8))
    return footage._replace(film=film)


def row_of(footage: Footage, device: bool, folder: Path) -> list[str]:
    screen, starts = load_profile(footage.profile).screen, []
    with virtual_desktop(screen) as display:
        for _ in range(RUNS):
            with running(display, footage, device) as (pid, launched_s):
                await_pointing(display)
                starts.append((time.perf_counter() - launched_s, cpu_s(pid)))
        with running(display, footage, device) as (pid, _):
            pause(display, screen)
            paused = core_share(pid)
        with running(display, with_nobody(footage, folder), device) as (pid, _):
            await_window(display, "tab")
            alone = core_share(pid)
    waited_s, spent_s = map(median, zip(*starts, strict=True))
    met = waited_s < START_GOAL_S and max(paused, alone) < IDLE_GOAL
    figures = f"{waited_s:.2f}", f"{spent_s:.2f}", f"{paused:.1%}", f"{alone:.1%}"
    return ["A device" if device else f"A webcam, `{footage.method}`", *figures, verdict(met)]


def measure(job: Job) -> None:
    footages = job.studio.simulated(Order(method, SIZES[1]) for method in job.among(MAIN_METHODS))
    cases = [(footage, False) for footage in footages] + [(footage, True) for footage in footages[:1]]
    headings = ["Camera", "Launch to pointing, s", "In CPU time", "Paused", "Nobody there", "Goals"]
    rows = (row_of(footage, device, job.studio.folder) for footage, device in cases)
    print_table(f"The app at {SIZES[1]}, and its share of a core", headings, rows)
