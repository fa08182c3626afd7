"""Hours of frames through the real tracker, loop, pseudo-terminal and client, as fast as they go. Linux only.

Time moves on a sixtieth of a second with each frame. The device keeps MicroPython's wrapping ticks, on a
crystal that runs slow. Each period has an unplug, a restart, a stalled reader and one that takes no samples.
"""

import gc
import importlib
import math
import os
import queue
import sys
import threading
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple, cast

import gazelet
from gazelet.client.client import Client
from gazelet.link.feed import MAX_AGE_S, Item
from gazelet.records.frames import to_frame
from gazelet.records.sample import DISCONNECTED, Sample
from gazelet.sources.emulator import TerminalLink
from gazelet_firmware.device.interfaces import Camera, Clock, Link, MemoryStore
from gazelet_firmware.device.loop import Device
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.protocol.messages import SEQUENCE_MASK
from support.calibrated import stare

from .board import Mouse
from .campaign import Campaign
from .people import calibration_of

RATE_HZ = 60
FULL_COUNT = 8 * 3600 * RATE_HZ
PERIOD_COUNT = 600 * RATE_HZ  # frames
TICKS_PERIOD = 1 << 30  # microseconds
CRYSTAL = 1 - 80e-6
PLACES, TAKES, FRAMES_A_PLACE = ((0.2, 0.3), (0.8, 0.7)), 4, 100
PATIENCE_S = 60  # of real time


class Film(Camera):
    """A person who dwells on two places in turn. Its frames are the world's time."""

    def __init__(self, calibration: Any) -> None:
        self.count = 0
        self.clock = Clock()
        self._focal_px = calibration.rig.lens.focal_px
        self._takes = []
        camera = calibration.camera("still", blink_interval_s=math.inf, glance_interval_s=math.inf)
        for place in PLACES:
            stare(camera, calibration.tracker(), 1, place)
            self._takes.append(
                [(camera.image.copy(), camera.truth.gaze_px) for _ in range(TAKES) if camera.read()]
            )

    def now_ns(self) -> int:
        return self.count * 10**9 // RATE_HZ

    def take(self) -> tuple[Any, tuple[float, float]]:
        return self._takes[self.count // FRAMES_A_PLACE % len(PLACES)][self.count % TAKES]

    def read(self, timeout_s: float) -> Frame:
        self.count += 1
        return to_frame(self.take()[0], self.clock.now_ns(), self._focal_px)


class Cable(Link):
    """Each plugging in makes a new pseudo-terminal, under one lasting name."""

    def __init__(self, port: Path) -> None:
        self.port = port
        self._terminal: TerminalLink | None = None

    def plug(self) -> None:
        self._terminal = TerminalLink()
        self.port.symlink_to(self._terminal.port)

    def unplug(self) -> None:
        if self._terminal:
            self.port.unlink()
            self._terminal.close()
        self._terminal = None

    def read(self) -> bytes:
        return self._plugged().read()

    def write(self, content: memoryview) -> int:
        return self._plugged().write(content)

    def _plugged(self) -> TerminalLink:
        if not self._terminal:
            raise OSError("unplugged")
        return self._terminal


class Period(NamedTuple):
    stamp_ms: float  # the median error of the samples' times
    gaze_px: float  # the mean error
    block_count: int  # that Python has allocated
    resident_mb: float
    cpu_us: float  # a frame


class Soak:
    def __init__(self, campaign: Campaign) -> None:
        calibration = calibration_of(0)
        self.film, self.cable, self.mouse = Film(calibration), Cable(campaign.folder / "port"), Mouse()
        self._campaign = campaign
        self._store = MemoryStore()
        self._store.save("model", calibration.training.model)
        self._arrivals: queue.SimpleQueue[Sample] = queue.SimpleQueue()
        self._reading = threading.Event()
        self._reading.set()
        self._last_s = -math.inf
        self._ticks_clock = _ticks_clock(campaign, self.film)
        self._restart()

    def connect(self) -> Client:
        self.cable.plug()
        with ThreadPoolExecutor(1) as pool:
            connecting = pool.submit(self._connect)
            while not connecting.done():
                self.device.host.serve()
                time.sleep(0.001)
        return connecting.result()

    def period(self, client: Client, count: int) -> Period:
        """Ends on a long steady stretch, which it measures."""
        counts, end = self._campaign.counts, self.film.count + count
        for restart in (False, True):
            self.cable.unplug()
            self._run_blind(RATE_HZ * self._campaign.chance.randint(1, 5))
            if restart:
                self._restart()
            self.cable.plug()
            self._catch_up(client)
            counts["restarts" if restart else "unplugs"] += 1
        self._reading.clear()
        self._run_blind(RATE_HZ * self._campaign.chance.choice((2, 30)))
        self._reading.set()
        self._catch_up(client)
        counts["stalls"] += 1
        for _ in range(count // 6):
            self._step(client)
        return self._measure(client, max(end - self.film.count, 4 * FRAMES_A_PLACE))

    def receive(self, item: Item) -> None:
        """While this waits, nothing reads the port."""
        self._reading.wait()
        if isinstance(item, Sample) and item.state != DISCONNECTED:
            self._campaign.require(item.time_s > self._last_s, "time went back", item)
            self._last_s = item.time_s
            self._arrivals.put(item)

    def _connect(self) -> Client:
        client = gazelet.connect(str(self.cable.port))
        client.stream()
        return client

    def _restart(self) -> None:
        """With every counter about to wrap."""
        self.film.clock = self._ticks_clock()
        self.device = Device(self.film, self.cable, self._store, self.film.clock)
        self.device.add(PointerService(self.device, self.mouse.write))
        self.device.sequence = SEQUENCE_MASK - self._campaign.chance.randrange(500)
        self.device.host.outbox.unsent_count = self.device.host.decoder.damaged_count = SEQUENCE_MASK

    def _run_blind(self, count: int) -> None:
        for _ in range(count):
            self.device.step()

    def _step(self, client: Client, timeout_s: float = PATIENCE_S) -> Sample | None:
        """One frame, and its sample. Time waits for the client's thread, so a sample that lags is missed."""
        host, heartbeat_reply, sequence = (
            self.device.host,
            client.connection.heartbeat_reply,
            self.device.sequence,
        )
        packet_count, deadline_s = host.packet_count, time.monotonic() + timeout_s
        host.serve()
        while (
            host.packet_count != packet_count
            and client.connection.heartbeat_reply is heartbeat_reply
            and time.monotonic() < deadline_s
        ):
            time.sleep(0)
        self.device.step()
        with suppress(queue.Empty):
            while (sample := self._arrivals.get(timeout=timeout_s)).sequence != sequence:
                pass
            return sample
        return None

    def _catch_up(self, client: Client) -> None:
        deadline_s = time.monotonic() + PATIENCE_S
        while not self._step(client, 1 / RATE_HZ) or client.problem:
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"The samples did not come back. {client.problem}")
        self._take(client)

    def _take(self, client: Client) -> None:
        while capture := client.read(0):
            self._campaign.require(time.perf_counter() - capture.sample.time_s <= MAX_AGE_S, "a stale sample")
        client.take_events()

    def _measure(self, client: Client, count: int) -> Period:
        stamps_s, errors_px = array("d"), array("d")
        began_s, click_count, require = time.process_time(), self.mouse.click_count, self._campaign.require
        for _ in range(count):
            if not (sample := self._step(client)):
                raise TimeoutError("A sample was lost on a sound link.")
            self._take(client)
            stamps_s.append(sample.time_s - time.perf_counter())
            require(sample.valid and not sample.drifted, "the gaze was lost, or drifted", sample)
            errors_px.append(math.dist((sample.raw_x_px, sample.raw_y_px), self.film.take()[1]))
        missing = count // FRAMES_A_PLACE - (self.mouse.click_count - click_count)
        require(abs(missing) <= 1, "a dwell made no click, or two", missing)
        cpu_us = (time.process_time() - began_s) / count * 1e6
        gc.collect()
        resident_mb = (
            int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
        )
        return Period(1e3 * median(stamps_s), fmean(errors_px), sys.getallocatedblocks(), resident_mb, cpu_us)


def _ticks_clock(campaign: Campaign, film: Film) -> Callable[[], Clock]:
    """The MicroPython board's own clock. Its ticks first wrap after five seconds."""

    def ticks_us() -> int:
        return (int(film.now_ns() * CRYSTAL / 1000) - 5_000_000) % TICKS_PERIOD

    def ticks_diff(later: int, earlier: int) -> int:
        return (later - earlier + TICKS_PERIOD // 2) % TICKS_PERIOD - TICKS_PERIOD // 2

    for name in ("machine", "pyb", "sensor"):
        campaign.patch.setitem(sys.modules, name, ModuleType(name))
    board = importlib.import_module("gazelet_firmware.boards.micropython.main")
    campaign.patch.setattr(board, "time", SimpleNamespace(ticks_us=ticks_us, ticks_diff=ticks_diff))
    return lambda: cast(Clock, board.TicksClock())


def run(campaign: Campaign, count: int) -> None:
    soak, require = Soak(campaign), campaign.require
    campaign.patch.setattr("time.perf_counter_ns", soak.film.now_ns)
    campaign.patch.setattr("time.perf_counter", lambda: soak.film.now_ns() / 1e9)
    period_count = max(3, count // PERIOD_COUNT)
    with soak.connect() as client, client.listening(soak.receive):
        client.connection._last_id = 0xFFFF - 20  # the requests' ids wrap too
        periods = [soak.period(client, count // period_count) for _ in range(period_count)]
    soak.cable.unplug()
    second, last = periods[1], periods[-1]
    require(all(abs(each.stamp_ms) < 2 for each in periods), "the samples' times drifted", periods)
    require(abs(last.gaze_px - second.gaze_px) < 0.5, "the gaze drifted", periods)
    require(
        last.block_count - second.block_count < 1000 and last.resident_mb - second.resident_mb < 5,
        "memory grew",
        periods,
    )
    campaign.counts["frames"], campaign.counts["clicks"] = soak.film.count, soak.mouse.click_count
    campaign.counts["us, the worst period's error in time"] = round(
        1e3 * max(abs(each.stamp_ms) for each in periods)
    )
    for name, period in (("second", second), ("last", last)):
        campaign.counts[f"blocks allocated after the {name} period"] = period.block_count
        campaign.counts[f"MB resident after the {name} period"] = round(period.resident_mb)
        campaign.counts[f"us of CPU a frame in the {name} period"] = round(period.cpu_us)
