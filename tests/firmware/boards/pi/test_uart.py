"""The UART, as a pseudo-terminal, and the Arduino sketch that reads it."""

import os
import select
import subprocess
from pathlib import Path

import pytest

from gazelet_firmware.device.interfaces import MemoryStore
from gazelet_firmware.device.loop import Device
from gazelet_firmware.protocol import framing
from gazelet_firmware.protocol.messages import Hello, Identity
from support.fakes import Bench, model_for
from support.tools import require

termios = pytest.importorskip("termios")
SKETCH = Path(__file__).parents[4] / "examples/arduino_gaze/arduino_gaze.ino"
# Runs the sketch's loop once a byte. It prints its state after each line, and ends with a button's press.
ARDUINO = """
#include <stdio.h>
#include <string.h>
enum { LOW, OUTPUT, INPUT_PULLUP, LED_BUILTIN };
int lit, button = 1, waiting = EOF;
unsigned long nowMs;
unsigned long millis() { return nowMs; }
void delay(int) {}
void pinMode(int, int) {}
void digitalWrite(int, int value) { lit = value; }
int digitalRead(int) { return button; }
struct {
  void begin(long) {}
  int available() { return waiting != EOF; }
  int read() { int byte = waiting; waiting = EOF; return byte; }
  void print(const char *text) { fputs(text, stdout); }
} Serial;
#include SKETCH
int main() {
  setup();
  for (int byte; (waiting = byte = getchar()) != EOF;) {
    loop();
    if (byte == '\\n')
      printf("%ld %ld %d %ld %ld %d\\n", screenWidth, screenHeight, tracking, gazeX, gazeY, lit);
  }
  nowMs += 2000;
  loop();
  printf("%d\\n", lit);
  button = LOW;
  loop();
  loop();
}
"""


class Wired:
    """A device with USB and the UART."""

    def __init__(self, path, far_end):
        from gazelet_firmware.boards.pi.uart import SharedLink, Uart

        store = MemoryStore()
        store.save("model", model_for())
        self.usb, self.far_end = Bench(store), far_end
        shared = SharedLink(self.usb.link, self.usb.clock)
        self.device = self.usb.device = Device(self.usb.camera, shared, store, self.usb.clock)
        self.device.add(Uart(self.device, shared, path))

    def run(self, step_count, sent=b""):
        """What the UART sent meanwhile."""
        far, near = self.far_end
        if sent:
            os.write(far, sent)
            assert select.select([near], [], [], 30)[0]
        heard = b""
        for _ in range(step_count):
            self.device.step()
        os.write(near, b"<end>")
        while not heard.endswith(b"<end>"):
            heard += os.read(far, 65536)
        return heard.removesuffix(b"<end>")


@pytest.fixture
def wired(fake_tracking):
    ends = os.openpty()
    yield Wired(os.ttyname(ends[1]), ends)
    for end in ends:
        os.close(end)


def test_text_starts_by_its_setting_and_flows_beside_usb(wired):
    assert wired.run(5) == b""
    wired.device.settings.change({"uart": "text", "uart_baud": 9600})
    lines = wired.run(3).splitlines()
    assert lines[0] == b"# screen,640,480"
    assert lines[1].endswith(b",tracking,320,240,0.75")
    assert termios.tcgetattr(wired.far_end[1])[5] == termios.B9600
    wired.usb.ask(Hello(), Identity)
    assert wired.run(40).count(b"tracking") == 40
    assert wired.run(3, b"\x00\xffstop\n") == b""
    assert b"tracking" in wired.run(3, b"start\n")
    wired.device.settings.change({"uart": "off"})
    assert wired.run(3) == b""


def test_packets_are_answered_on_the_uart_while_usb_is_silent(wired):
    def answers():
        heard = wired.run(2, framing.encode(framing.TO_DEVICE, Hello.KIND, 7, b""))
        return [packet.kind for packet in framing.Decoder(framing.TO_HOST).feed(heard)]

    wired.device.settings.change({"uart": "packets"})
    wired.run(1)
    assert answers() == [Identity.KIND]
    wired.usb.ask(Hello(), Identity)
    assert answers() == []
    wired.run(100)
    assert answers() == [Identity.KIND]


def test_a_missing_uart_is_reported_and_usb_goes_on(fake_tracking, tmp_path):
    wired, problems = Wired(str(tmp_path / "none"), None), []
    wired.device.report = problems.append
    for use in ("text", "packets"):
        wired.device.settings.change({"uart": use})
        wired.device.step()
        assert f"--set uart={use}" in problems.pop()
        wired.usb.ask(Hello(), Identity)


def test_the_sketch_follows_the_devices_own_output(wired, tmp_path):
    program = tmp_path / "sketch"
    flags = ["-x", "c++", "-Wall", "-Werror", f'-DSKETCH="{SKETCH}"']
    subprocess.run([require("g++"), *flags, "-o", program, "-"], input=ARDUINO.encode(), check=True)
    wired.device.settings.change({"uart": "text"})
    lines = [b"0,0.75\r\n", b"7" * 500 + b"\n", b"1033,tracking,600,2\n"]  # a late start, noise, a cut line
    for gaze in ((0.25, 0.5), None, (-0.1, 0.2), (0.75, 0.25)):
        wired.usb.camera.gaze = gaze
        lines += wired.run(20).splitlines(keepends=True)
    assert any(line.startswith(b"# fixation") for line in lines)
    *states, lit_later, sent = subprocess.check_output([program], input=b"".join(lines)).splitlines()
    assert states[:3] == [b"0 0 0 0 0 0"] * 3
    for line, state in zip(lines[3:], map(bytes.split, states[3:]), strict=True):
        assert state[:2] == [b"640", b"480"]
        if b"tracking" in line:
            x, y = line.split(b",")[2:4]
            assert state[2:] == [b"1", x, y, b"1" if int(x) > 320 else b"0"]
        elif not line.startswith(b"#"):
            assert (state[2], state[5]) == (b"0", b"0")
    assert (states[-1][-1:], lit_later) == (b"1", b"0")
    assert b"# recenter," in wired.run(1, sent + b"\n")
