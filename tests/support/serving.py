"""`gazelet serve` as a program, an emulated device for it, and a network with nothing but loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from xml.etree.ElementTree import fromstring

import gazelet
from gazelet.sources.emulator import Emulator
from support.fake_training import PacedCamera, profile_for
from support.tools import missing, require

PATIENCE_S = 60
WITH_FAKE_TRAINING = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from support import fake_training
for name in ("train", "replay"):
    sys.modules["gazelet.training." + name] = fake_training
from gazelet.cli.main import main
main()
"""


def until(ready):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := ready()):
        assert time.monotonic() < deadline_s, "waited in vain"
        time.sleep(0.01)
    return result


@contextmanager
def fake_device(calibrated=True):
    """Its person looks at 160, 360 of a 640 x 480 screen. It needs the fixture `fake_tracking`."""
    with Emulator(PacedCamera()) as emulator:
        emulator.device.camera.gaze = (0.25, 0.75)
        if calibrated:
            with gazelet.connect(emulator.port) as client:
                client.install(profile_for())
        yield emulator


@contextmanager
def serving(port, *options, inside=(), fake_training=True):
    """Gives the `port` of the first output. Afterwards, `out` and `err` hold the rest that it printed."""
    program = ["-c", WITH_FAKE_TRAINING] if fake_training else ["-m", "gazelet"]
    words = [*inside, sys.executable, *program, "serve", "--source", port, *map(str, options)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            found = re.search(r"\d+$", line)
            server = SimpleNamespace(port=found and int(found[0]), process=process)
            yield server
            process.send_signal(signal.SIGINT)
            server.out, server.err = process.communicate(timeout=PATIENCE_S)
            assert (process.returncode, "Traceback" in server.err) == (0, False), server.err
        finally:
            process.kill()


@contextmanager
def loopback_only():
    """Gives the words that run a command in a new network namespace, the same one each time."""
    script = f"{require('ip')} link set lo up && echo up && read -r _"
    words = [require("unshare"), "--map-root-user", "--net", "sh", "-c", script]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            missing("a network namespace")
        assert os.readlink(f"/proc/{holder.pid}/ns/net") != os.readlink("/proc/self/ns/net")
        yield [require("nsenter"), f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]


class GazeClient:
    """A plain Open Gaze client."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        self._lines = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._lines.close()
        self.socket.close()

    def set(self, name, **values):
        attributes = " ".join(f'{key}="{value}"' for key, value in values.items())
        self.socket.sendall(f'<SET ID="{name}" {attributes} />\r\n'.encode())
        return self.expect("ACK", ID=name)

    def get(self, name):
        self.socket.sendall(f'<GET ID="{name}" />\r\n'.encode())
        return self.expect("ACK", ID=name)

    def enable(self, *groups):
        for group in (*groups, "DATA"):
            self.set(f"ENABLE_SEND_{group}", STATE=1)

    def expect(self, tag, **wanted):
        deadline_s = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline_s:
            element = fromstring(self._lines.readline())
            if element.tag == tag and wanted.items() <= element.attrib.items():
                return element.attrib
        raise AssertionError(f"no {tag} with {wanted}")
