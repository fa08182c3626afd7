"""A board and a tracker that need no compiler, on CPython and MicroPython alike.

A frame's left half tells where the person looks across the screen, and its right half how far down.
"""

import json

from gazelet_firmware.device.interfaces import Camera, Clock, Link, MemoryStore
from gazelet_firmware.device.loop import Device
from gazelet_firmware.formats.reading import OTHER_CAMERA, TRACKING, UNCALIBRATED, Reading
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.protocol import framing
from gazelet_firmware.tracking.correction import Correction

WIDTH, HEIGHT = 32, 16
DARKEST, GREY_RANGE = 20, 200
FRAME_NS = 33_333_333
NOISY_PIXEL = 3 * WIDTH + 1  # in an eye window's row, or the camera would seem frozen


def pixels_for(gaze):
    """None is an empty room."""
    left, right = (
        (min(max(DARKEST + round(GREY_RANGE * share), 0), 255) for share in gaze) if gaze else (0, 0)
    )
    return bytes([left] * (WIDTH // 2) + [right] * (WIDTH // 2)) * HEIGHT


def model_for(method="strip", shift=(0, 0), screen=(640, 480), frame_width=WIDTH, padding=0):
    fields = {"method": method, "shift": shift, "screen": screen, "frame_width": frame_width}
    return json.dumps(fields).encode() + b" " * padding


class FakeModel:
    def __init__(self, blob):
        try:
            fields = json.loads(blob.decode())
        except ValueError:
            raise ValueError("The model is damaged.")  # noqa: B904 (MicroPython cannot chain)
        self.method, self.shift, self.frame_width = fields["method"], fields["shift"], fields["frame_width"]
        self.screen_width_px, self.screen_height_px = fields["screen"]

    def gaze(self, observation):
        x, y = ((grey - DARKEST) / GREY_RANGE for grey in observation)
        return x * self.screen_width_px + self.shift[0], y * self.screen_height_px + self.shift[1]


class FakeTracker:
    def __init__(self, method, model):
        self.method, self.model, self.eyes = method, model, "auto"
        self.forget_count = 0
        self.correction = model and Correction(model.screen_width_px, model.screen_height_px)
        self._observation = b""

    def process(self, frame):
        frame.ensure_grey(0, 0, frame.width, frame.height)
        reading = Reading(frame.captured_ns)
        left, right = int(frame.pixels[0]), int(frame.pixels[frame.width - 1])
        self._observation = bytes([left, right]) if left > DARKEST // 2 else b""
        if not self._observation:
            return reading
        reading.state, reading.confidence = UNCALIBRATED, 0.75
        reading.left_x, reading.left_y, reading.right_x, reading.right_y = float(left), 5.0, float(right), 6.0
        reading.outline = (1.0, 2.0, 30.0, 2.0, 30.0, 4.0, 1.0, 4.0)
        reading.windows = tuple(float(number) for number in range(16))
        if self.model and self.model.frame_width != frame.width:
            reading.state = OTHER_CAMERA
        elif self.model:
            reading.state = TRACKING
            x, y = self.model.gaze(self._observation)
            reading.x, reading.y = reading.raw_x, reading.raw_y = self.correction.apply(
                x, y, frame.captured_ns, 0
            )
        return reading

    def observation(self):
        return self._observation

    def reset(self):
        self.forget_count += 1


def build_tracker(method, blob=b""):
    model = FakeModel(blob) if blob else None
    return FakeTracker(model.method if model else method, model)


class FakeClock(Clock):
    def __init__(self):
        self.time_ns = 1_000_000_000

    def now_ns(self):
        return self.time_ns


class FakeCamera(Camera):
    """Each read takes one frame's time on its clock. The person looks at a target at once."""

    def __init__(self, clock=None, live=True, frame_count=None):
        self.clock, self.live, self.frame_count = clock or FakeClock(), live, frame_count
        self.gaze = (0.5, 0.5)
        self.slip = 0.0
        self.error = None
        self.frozen = False
        self.read_count = 0
        self._frame = None

    def read(self, timeout_s):
        self.pass_time()
        if self.error:
            raise self.error
        if self.read_count == self.frame_count:
            return None
        self.read_count += 1
        if not self.frozen:
            pixels = pixels_for(self.gaze and (self.gaze[0] + self.slip, self.gaze[1]))
            if self.live:
                pixels = pixels[:NOISY_PIXEL] + bytes([self.read_count % 2]) + pixels[NOISY_PIXEL + 1 :]
            self._frame = Frame(pixels, WIDTH, HEIGHT, WIDTH, self.clock.now_ns())
        return self._frame

    def pass_time(self):
        self.clock.time_ns += FRAME_NS

    def describe(self):
        screen = {"width_px": 640, "height_px": 480, "width_mm": 400, "height_mm": 300}
        return {"name": "fake", "simulated": True, "screen": screen}

    def look_at(self, x, y):
        self.gaze = self.gaze and (x, y)


class FakeLink(Link):
    def __init__(self, clock):
        self.clock = clock
        self.inbound = self.outbound = b""
        self.room = 1 << 29
        self.broken = False

    def read(self):
        if self.broken:
            raise OSError(5)
        chunk, self.inbound = self.inbound, b""
        return chunk

    def write(self, content):
        if self.broken:
            raise OSError(5)
        count = min(len(content), self.room)
        self.outbound += bytes(content[:count])
        self.room -= count
        return count

    def wait(self, timeout_s):
        self.clock.time_ns += round(timeout_s * 1e9)


class Bench:
    """A device on a fake board, and the host's end of its link."""

    def __init__(self, store=None, live=True, frame_count=None):
        self.clock = FakeClock()
        self.camera, self.link = FakeCamera(self.clock, live, frame_count), FakeLink(self.clock)
        self.store = store or MemoryStore()
        self.device = Device(self.camera, self.link, self.store, self.clock)
        self.decoder = framing.Decoder(framing.TO_HOST)

    def send(self, message, request_id=0):
        self.link.inbound += framing.encode(framing.TO_DEVICE, message.KIND, request_id, message.pack())

    def take(self):
        written, self.link.outbound = self.link.outbound, b""
        return written

    def ask(self, message, reply_class):
        self.send(message, 999)
        self.device.host.serve()
        (reply,) = [packet for packet in self.decoder.feed(self.take()) if packet.request_id == 999]
        assert reply.kind == reply_class.KIND, reply.payload
        return reply_class.unpack(reply.payload)

    def run(self, step_count, message_class):
        """The messages of this class that so many turns bring."""
        for _ in range(step_count):
            self.device.step()
        packets = self.decoder.feed(self.take())
        return [
            message_class.unpack(packet.payload) for packet in packets if packet.kind == message_class.KIND
        ]
