import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet_firmware.pointer import hid
from gazelet_firmware.pointer.hid import HidMouse, Mapping
from gazelet_firmware.pointer.mouse import Mouse, click_states


class Desktop:
    """A host with two 1920 x 1080 monitors side by side and no pointer acceleration."""

    def __init__(self):
        self.x, self.y = 3000, 900
        self.buttons = 0
        self.room = 10**9
        self.reports, self.presses, self.visited = [], [], []

    def write(self, interface, report):
        if not self.room:
            return False
        self.room -= 1
        buttons, x, y, _ = struct.unpack(hid.REPORT_FORMAT, report)
        if interface == hid.ABSOLUTE:
            self.x, self.y = x * 3840 // 32768, y * 1080 // 32768
        else:
            self.x, self.y = min(max(self.x + x, 0), 3839), min(max(self.y + y, 0), 1079)
        if buttons & ~self.buttons:
            self.presses.append((self.x, self.y))
        self.buttons = buttons
        self.reports.append(report)
        self.visited.append((self.x, self.y))
        return True


def on_right_monitor(interface=hid.ABSOLUTE):
    desktop = Desktop()
    return desktop, HidMouse(desktop.write, Mapping(1920, 1080, (0.5, 0, 0.5, 1), interface))


@pytest.mark.parametrize("interface", [hid.ABSOLUTE, hid.RELATIVE])
@pytest.mark.parametrize("at", [(0, 0), (700, 333), (1919, 1079)])
def test_a_click_lands_on_its_pixel_of_the_calibrated_monitor(interface, at):
    desktop, mouse = on_right_monitor(interface)
    mouse.send([Mouse(5, 5)], 0)
    desktop.x, desktop.y = 100, 100  # a real mouse moved it
    mouse.send(click_states("double", *at), 1)
    assert desktop.presses == [(1920 + at[0], at[1])] * 2
    assert desktop.visited[-4:] == [desktop.presses[0]] * 4
    assert (0, 0) not in desktop.visited


def test_while_the_host_is_busy_the_newest_position_wins_and_a_click_is_kept():
    desktop, mouse = on_right_monitor()
    desktop.room = 0
    for step in range(100):
        mouse.send(click_states("left", 50, 50) if step == 50 else [Mouse(step, 7)], step)
    desktop.room = 99
    mouse.send([], 100)
    assert desktop.presses == [(1970, 50)]
    assert desktop.visited[-1] == (2019, 7)
    assert len(desktop.reports) <= 5


@pytest.mark.parametrize("interface", [hid.ABSOLUTE, hid.RELATIVE])
def test_a_stale_click_is_dropped_and_a_release_never_is(interface):
    desktop, mouse = on_right_monitor(interface)
    mouse.send(click_states("drag", 10, 10), 0)
    desktop.room = 0
    mouse.send([Mouse(10, 10), *click_states("left", 500, 500)], 1)
    for second in range(2, 60):
        mouse.send([], second * 10**9)
    desktop.room = 99
    mouse.send([], 60 * 10**9)
    assert desktop.presses == [(1930, 10)]
    assert (desktop.x, desktop.y, desktop.buttons) == (1930, 10, 0)
    room = desktop.room
    mouse.send([], 61 * 10**9)
    assert desktop.room == room  # nothing was left to send


def test_a_drag_that_the_host_slept_through_does_not_press_again():
    desktop, mouse = on_right_monitor()
    mouse.send(click_states("drag", 10, 10), 0)
    for second in range(1, 9):
        desktop.room = 99 if second > 5 else 0
        mouse.send([Mouse(50 * second, 10, 1)], second * 10**9)
    mouse.send([Mouse(400, 10), *click_states("left", 500, 500)], 9 * 10**9)
    assert desktop.presses == [(1930, 10), (2420, 500)]


def test_changing_mode_releases_the_button_on_the_interface_that_holds_it():
    written = []
    mouse = HidMouse(lambda interface, report: not written.append((interface, report[0])), Mapping(640, 480))
    mouse.send(click_states("drag", 10, 10), 0)
    mouse.remap(Mapping(640, 480, interface=hid.RELATIVE))
    mouse.send([Mouse(20, 20)], 1)
    assert written[:4] == [(0, 0), (0, 1), (0, 0), (1, 0)]


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([hid.ABSOLUTE, hid.RELATIVE]),
    st.lists(st.tuples(st.integers(0, 1919), st.integers(0, 1079), st.integers(0, 4), st.integers(0, 900))),
)
def test_however_the_host_stalls_clicks_land_only_where_they_were_meant(interface, script):
    desktop, mouse = on_right_monitor(interface)
    now_ns = 0
    for x, y, desktop.room, wait_ms in script:
        now_ns += wait_ms * 10**6
        mouse.send(click_states("left", x, y), now_ns)
    desktop.room = 10**6
    mouse.send([], now_ns)
    assert set(desktop.presses) <= {(1920 + x, y) for x, y, _, _ in script}
    assert desktop.buttons == 0
