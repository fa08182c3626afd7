"""What the device loop and its services share. Both import this, and no service imports the loop."""

from ..protocol.messages import CALIBRATING
from .corrections import Corrections
from .host_link import HostLink
from .interfaces import Camera, Clock, Link, Service, Store
from .settings import Settings
from .trackers import Trackers
from .uploads import Uploads


class DeviceState:
    def __init__(self, camera: Camera, link: Link, store: Store, clock: Clock) -> None:
        self.camera = camera
        self.store = store
        self.clock = clock
        self.running = True
        self.sequence = 0  # of the reading being published; between frames, of the next one
        self.problem = ""  # why no frames are being tracked
        self.pulled = False  # a lock-step host has asked for the next frame
        self.services: list[Service] = []
        self.settings = Settings(store)
        self.host = HostLink(link, clock, camera.live, self.report)
        self.uploads = Uploads()
        self.trackers = Trackers(store, self.settings, self.host, self.uploads)
        self.corrections = Corrections(store, self.host, self.trackers)
        self._reported = ""

    def add(self, service: Service) -> None:
        self.host.route(service.handlers())
        self.services.append(service)

    def calibrating(self) -> bool:
        return self.host.subscribed(CALIBRATING)

    def stop(self) -> None:
        """Ends the loop. Safe from another thread or a signal handler."""
        self.running = False

    def report(self, problem: str) -> None:
        if problem != self._reported:
            self._reported = problem
            for service in self.services:
                try:
                    service.on_problem(problem)
                except Exception:
                    pass  # there is nowhere left to report it
