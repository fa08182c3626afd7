# ruff: noqa: N801  (the names are OpenMV's)
"""On MicroPython: stands in for an OpenMV board's modules, then runs the bundle's boot.py and main.py.

Standard input is the serial port. Mouse reports go to the file `reports`.
"""

import io
import sys
import time

from player import HEIGHT, WIDTH, Player

player = Player(".")


class sensor:
    GRAYSCALE = VGA = 0
    reset = set_pixformat = set_framesize = lambda *_: None

    @staticmethod
    def snapshot():
        time.sleep_ms(20)
        return Picture()


class Picture:
    def width(self):
        return WIDTH

    def height(self):
        return HEIGHT

    def bytearray(self):
        return player.next_pixels()


class Serial:
    def __init__(self):
        self._file = open(0, "r+b")  # noqa: SIM115

    def setinterrupt(self, character):
        assert character == -1

    def any(self):
        return True

    def read(self, count):
        return self._file.read(count)

    def send(self, content, timeout):
        return self._file.write(content) or 0


class Mouse(io.IOBase):
    def ioctl(self, request, flags):
        return flags if request == 3 else -1  # 3 polls

    def send(self, report):
        with open("reports", "ab") as file:
            file.write(report)


class Inert:
    IN = PULL_UP = 0

    def __init__(self, *_, **__):
        pass

    def value(self):
        return 1

    on = off = feed = value


class pyb:
    USB_VCP, USB_HID, LED, delay = Serial, Mouse, Inert, time.sleep_ms
    usb_started = True  # OpenMV starts it before boot.py, and a second start does nothing

    @staticmethod
    def usb_mode(mode, vid=0, pid=0, hid=None):
        if mode and not pyb.usb_started:
            with open("descriptor", "wb") as file:
                file.write(hid[4])
        pyb.usb_started = bool(mode)


class machine:
    Pin = WDT = Inert


sys.modules.update({"sensor": sensor, "pyb": pyb, "machine": machine})
__import__("boot")
board = __import__("gazelet_firmware.boards.micropython.main", None, None, ["SensorCamera"])
board.SensorCamera.look_at = lambda _, x, y: player.look_at(x, y)
__import__("main")
