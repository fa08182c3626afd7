"""With this folder on PYTHONPATH, every Python that starts finds a stand-in plugged in.

GAZELET_TEST_PORT is listed as a device while it exists. GAZELET_TEST_WEBCAM is a file that names the webcams.
"""

import os
import sys
from pathlib import Path

if "--supervised" in sys.orig_argv:
    if port := os.environ.get("GAZELET_TEST_PORT"):
        from serial.tools import list_ports
        from serial.tools.list_ports_common import ListPortInfo

        device = ListPortInfo(port, skip_link_detection=True)
        device.product, device.serial_number = "gazelet", "0451"
        list_ports.comports = lambda: [device] * Path(port).exists()

    import cv2_enumerate_cameras

    def webcams(backend):
        listing = os.environ.get("GAZELET_TEST_WEBCAM")
        names = Path(listing).read_text().splitlines() if listing else []
        return [
            cv2_enumerate_cameras.CameraInfo(index, name, f"/dev/video{index}", None, None, backend)
            for index, name in enumerate(names)
        ]

    cv2_enumerate_cameras.enumerate_cameras = webcams
    if os.environ.get("GAZELET_TEST_WEBCAM"):
        import cv2

        from support.webcam_user import Lens

        class Pluggable(Lens):
            def grab(self):
                return super().grab() and bool(webcams(0))

        cv2.VideoCapture = Pluggable
