import queue
import threading
import time
from contextlib import closing, suppress

import pytest

from gazelet.link.connection import Connection
from gazelet.link.transport import DeviceLostError
from gazelet_firmware.protocol import framing
from gazelet_firmware.protocol.messages import Done, ForgetModel


class BusyDevice:
    """Answers nothing until `finish`."""

    name, reply_timeout_s = "busy", 0.05

    def __init__(self):
        self.written, self._replies = [], queue.Queue()

    def write(self, content):
        self.written += framing.Decoder(framing.TO_DEVICE).feed(content)

    def read(self, timeout_s):
        with suppress(queue.Empty):
            return self._replies.get(timeout=0.005)
        return b""

    def finish(self):
        request = next(packet for packet in self.written if packet.kind == ForgetModel.KIND)
        self._replies.put(framing.encode(framing.TO_HOST, Done.KIND, request.request_id, Done().pack()))

    def close(self): ...


def test_only_a_patient_request_outlasts_silence_and_it_does_not_fill_the_port(monkeypatch):
    monkeypatch.setattr("gazelet.link.connection.HEARTBEAT_S", 0.01)
    device = BusyDevice()
    with closing(Connection(device)) as connection:

        def work():
            while not device.written:
                time.sleep(0.01)
            connection.keep_alive()
            time.sleep(0.5)
            device.finish()

        threading.Thread(target=work).start()
        assert isinstance(connection.request(ForgetModel(), Done, 60), Done)
        heartbeats = [packet for packet in device.written if packet.kind != ForgetModel.KIND]
        assert len(heartbeats) < 20
        with pytest.raises(DeviceLostError):
            connection.wait(lambda: False, 60)
