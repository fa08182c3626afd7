"""The requests that concern the device as a whole."""

import sys

from .. import __version__
from ..protocol.messages import (
    SEQUENCE_MASK,
    TRIAL,
    Configuration,
    Configure,
    Heartbeat,
    HeartbeatReply,
    Hello,
    Identity,
    Pull,
    Target,
)
from .interfaces import Service

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .interfaces import Handlers
    from .state import DeviceState


class Requests(Service):
    capabilities = ("settings",)

    def __init__(self, device: "DeviceState") -> None:
        self._device = device

    def handlers(self) -> "Handlers":
        return {
            Hello: self._identify,
            Heartbeat: self._heartbeat,
            Configure: self._configure,
            Target: self._target,
            Pull: self._pull,
        }

    def _identify(self, _: Hello) -> Identity:
        device = self._device
        facts = {
            "firmware": __version__,
            "python": sys.implementation.name,
            "live": device.camera.live,
            "capabilities": [name for service in device.services for name in service.capabilities],
            "camera": device.camera.describe(),
        }
        facts.update(device.trackers.describe())
        return Identity(facts)

    def _heartbeat(self, heartbeat: Heartbeat) -> HeartbeatReply:
        device, host = self._device, self._device.host
        if heartbeat.subscriptions & TRIAL and not device.trackers.trial:
            raise ValueError("The device has restarted and lost the profile on trial. Connect again.")
        host.note(heartbeat)
        return HeartbeatReply(
            device.clock.now_ns(),
            device.sequence,
            host.decoder.damaged_count & SEQUENCE_MASK,
            host.outbox.unsent_count & SEQUENCE_MASK,
            device.problem,
        )

    def _configure(self, configure: Configure) -> Configuration:
        self._device.settings.change(configure.changes)
        return Configuration(self._device.settings.values)

    def _target(self, target: Target) -> None:
        if -1 <= target.x <= 2 and -1 <= target.y <= 2:
            self._device.camera.look_at(target.x, target.y)

    def _pull(self, pull: Pull) -> None:
        if pull.sequence == self._device.sequence:
            self._device.pulled = True
