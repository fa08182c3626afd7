"""Pointing on macOS and Windows, against stand-ins that behave as their sources say."""

import importlib
import sys
from collections import defaultdict
from types import SimpleNamespace

import pytest

from gazelet import macos
from gazelet.errors import GazeletError
from gazelet.pointer import usb_backend
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import LEFT_BUTTON, Mouse

SCREEN, BOX, WIDE = Screen(1000, 500), (0, 0, 1000, 500), (0, 0, 2000, 500)
ALONE, FIRST_OF_TWO = Monitor("a", BOX, BOX, BOX, SCREEN, True), Monitor("a", BOX, BOX, WIDE, SCREEN, True)
SECOND = Monitor("b", BOX, (1000, 0, 1000, 500), WIDE, SCREEN)


class MacMouse:
    """A move arrives late, and a button changes wherever the pointer is by then."""

    def __init__(self):
        self.places, self.changes = [(0, 0)], []

    @property
    def position(self):
        return self.places.pop(0) if self.places[1:] else self.places[0]

    @position.setter
    def position(self, place):
        self.places = [self.places[0]] * 5 + [place]

    def press(self, button):
        self.changes.append(self.position)

    release = press

    def __enter__(self):
        return self

    def __exit__(self, *_): ...


@pytest.fixture
def granted(monkeypatch):
    """What the user has allowed, by the name of the call that tells."""
    granted = defaultdict(bool)
    calls = {
        name: lambda name=name: granted[name]
        for name in ("AXIsProcessTrusted", "CGRequestScreenCaptureAccess")
    }
    monkeypatch.setattr(macos, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(macos, "ctypes", SimpleNamespace(CDLL=lambda path: calls, c_bool=bool))
    return granted


@pytest.fixture
def backend_class(monkeypatch):
    mouse = SimpleNamespace(Button=SimpleNamespace(left=1, right=2), Controller=MacMouse)
    monkeypatch.setitem(sys.modules, "pynput.mouse", mouse)
    yield importlib.import_module("gazelet.pointer.pynput_backend").PynputBackend
    del sys.modules["gazelet.pointer.pynput_backend"]


def test_missing_permissions_are_noticed(granted, backend_class):
    with pytest.raises(GazeletError, match="Accessibility"):
        backend_class(SCREEN, ALONE)
    assert not macos.may_record_screen()
    granted["CGRequestScreenCaptureAccess"] = True
    assert macos.may_record_screen()


def test_a_click_that_jumps_lands_at_the_new_place(granted, backend_class):
    granted["AXIsProcessTrusted"] = True
    backend = backend_class(SCREEN, ALONE)
    backend.send([Mouse(700, 300, LEFT_BUTTON, 0), Mouse(700, 300, 0, 0)])
    assert backend._mouse.changes == [(700, 300)] * 2


@pytest.mark.parametrize(
    ("system", "monitor", "reaches", "width"),
    [
        ("linux", SECOND, True, 0.5),
        ("win32", FIRST_OF_TWO, True, 1),
        ("win32", SECOND, False, 1),
        ("darwin", ALONE, True, 1),
        ("darwin", FIRST_OF_TWO, False, 1),
    ],
)
def test_each_system_spreads_an_absolute_mouse_in_its_own_way(monkeypatch, system, monitor, reaches, width):
    monkeypatch.setattr(usb_backend, "sys", SimpleNamespace(platform=system))
    info = SimpleNamespace(capabilities=["pointer"])
    client = SimpleNamespace(info=info, configure=lambda: {"pointer": "absolute"})
    assert usb_backend.reaches(client, monitor) == reaches
    assert usb_backend.area_settings(client, monitor)["area_width"] == width
