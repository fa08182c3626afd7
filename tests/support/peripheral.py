"""A device that is a mouse, on the fake tracker."""

import struct

from gazelet.client.client import Client
from gazelet.sources.local import LocalTransport
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.pointer import hid
from gazelet_firmware.protocol.messages import pack_profile
from support.fakes import FRAME_NS, FakeCamera, model_for

ABOVE_PX = 150  # the fake's gaze is shifted up, to reach the keys
MODEL = model_for(screen=(1000, 500), shift=(0, -ABOVE_PX))


class Peripheral:
    """`reports` holds buttons, x and y, where x and y are thousandths of the desktop."""

    def __init__(self):
        self.reports, self.switch_down = [], False
        transport = LocalTransport(FakeCamera(live=False))
        self.device = transport.device
        self.pointing = PointerService(self.device, self._write, lambda: self.switch_down)
        self.device.add(self.pointing)
        self.client = Client(transport)

    def calibrate(self):
        self.client.upload("profile", pack_profile(MODEL, {}))

    def look(self, gaze, seconds):
        """Returns the reports of that time."""
        self.device.camera.gaze = gaze and (gaze[0] / 1000, (gaze[1] + ABOVE_PX) / 500)
        self.reports = []
        for _ in range(round(seconds * 1e9 / FRAME_NS)):
            self.client.read()
        return self.reports

    def _write(self, interface, report):
        buttons, x, y, _ = struct.unpack(hid.REPORT_FORMAT, report)
        self.reports.append((buttons, x * 1000 // 32768, y * 1000 // 32768))
        return True
