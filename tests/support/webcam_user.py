"""The gazelet command, with a simulated person behind its webcam and the pointer that Windows would use.

The person looks at whatever is magenta or a target. Any use of the network is printed to standard error.
"""

import os
import socket
import sys
import time
from pathlib import Path

import cv2

from gazelet.cli.main import main
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from support.desktop import Framebuffer
from support.sitter import BULLSEYE, FRAME_RATE, RIG, WANTED


class Lens:
    """As much of cv2.VideoCapture as is used."""

    def __init__(self, index):
        self._screen = Framebuffer(Path(os.environ["FRAMEBUFFER"]))
        self._camera = SimulatedCamera(Person.from_seed(0), RIG)
        self._camera.render(0)
        self._start_s = time.perf_counter()

    def grab(self):
        time.sleep(1 / FRAME_RATE)
        return True

    def retrieve(self):
        self._camera.look_at(*self._screen.find(BULLSEYE) or self._screen.find(WANTED) or (960, 540))
        self._camera.render(time.perf_counter() - self._start_s)
        return True, cv2.cvtColor(self._camera.image, cv2.COLOR_GRAY2BGR)

    def get(self, *_):
        return 0

    set = release = get


def report_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "urllib.Request") or (
        event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)
    ):
        print("network:", event, arguments, file=sys.stderr)


if __name__ == "__main__":
    sys.addaudithook(report_network)
    from gazelet.pointer.pynput_backend import PynputBackend
    from gazelet.ui.mouse import run as session

    cv2.VideoCapture, session.system_backend = Lens, PynputBackend
    main()
