import os
from contextlib import closing

import pytest
from serial.tools.list_ports_common import ListPortInfo

from gazelet.errors import GazeletError
from gazelet.link.serial_port import SerialTransport, baud_rate, find_port


@pytest.fixture
def plug(monkeypatch):
    ports = []
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: ports)

    def plug(name, ids, product=None, serial_number=None):
        port = ListPortInfo(name, skip_link_detection=True)
        (port.vid, port.pid), port.product, port.serial_number = ids, product, serial_number
        ports.append(port)

    return plug


def test_the_device_is_found_by_its_ids_among_others(plug, monkeypatch):
    plug("COM1", (0x2341, 0x43))
    with pytest.raises(GazeletError, match="No gazelet is plugged in"):
        find_port()
    plug("COM2", (0x1209, 1))
    assert find_port() == "COM2"
    monkeypatch.setenv("GAZELET_USB_ID", "2341:0043")
    assert find_port() == "COM1"


def test_two_devices_need_a_choice(plug):
    plug("COM1", (0x1209, 1), "someone's prototype")
    plug("COM2", (0x1209, 1), "gazelet", "aa")
    plug("COM3", (0x1234, 5), "gazelet", "bb")
    with pytest.raises(GazeletError, match=r"2 devices .* COM2 \(usb:aa\), COM3"):
        find_port()
    assert find_port("bb") == "COM3"


def test_a_port_is_opened_at_a_rate_that_macos_and_openmv_take():
    termios = pytest.importorskip("termios")
    theirs, ours = os.openpty()
    with open(theirs, "rb"), open(ours, "rb"), closing(SerialTransport(os.ttyname(ours))):
        assert termios.tcgetattr(ours)[4] <= termios.B230400  # the highest that macOS has a constant for


def test_only_a_uart_gets_the_fast_rate(plug):
    plug("COM1", (0x0403, 0x6001), "USB UART")
    plug("COM2", (0x1209, 1))
    assert [baud_rate(name) for name in ("com1", "COM2", "/dev/ttys003")] == [921600, 115200, 115200]
