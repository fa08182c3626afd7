"""Damaged, cut, lost, repeated and reordered packets, through the real decoders and the host's feed.

The count is of packets that were tampered with. A tenth as many again go the other way, as clicks.
"""

import math
import struct
from collections import deque

from gazelet.link.connection import Connection
from gazelet.link.feed import Feed, Item
from gazelet.records.events import Event
from gazelet.records.sample import Sample
from gazelet_firmware.protocol import framing
from gazelet_firmware.protocol.messages import (
    EVENTS,
    GAZE,
    MOUSE_FORMAT,
    OWN_POINTER,
    PREVIEW,
    SEQUENCE_MASK,
    Gaze,
    Heartbeat,
    MouseReports,
)
from support import fake_training
from support.fakes import model_for

from .board import Board
from .campaign import Campaign
from .mutation import mutated

FULL_COUNT = 1_000_000
SUBSCRIPTIONS = GAZE | EVENTS | PREVIEW
END = b"\xc0"
HARMS = ("damaged", "cut", "lost", "repeated", "reordered")


class Noise:
    """Harms half of the packets. One that is repeated or reordered turns up a few packets later."""

    def __init__(self, campaign: Campaign, direction: str) -> None:
        self.count = 0
        self._campaign = campaign
        self._direction = direction
        self._late: deque[bytes] = deque()

    def __call__(self, stream: bytes) -> bytes:
        chance, arriving = self._campaign.chance, []
        for body in filter(None, stream.split(END)):
            packet = END + body + END
            arriving.append(self._harm(packet, chance.choice(HARMS)) if chance.random() < 0.5 else packet)
            if self._late and chance.random() < 0.3:
                self._late.rotate(chance.randrange(2))
                arriving.append(self._late.popleft())
        return b"".join(arriving)

    def _harm(self, packet: bytes, harm: str) -> bytes:
        chance = self._campaign.chance
        self.count += 1
        self._campaign.counts[f"packets {self._direction} {harm}"] += 1
        if harm == "damaged":
            return mutated(chance, packet)
        if harm == "cut":
            cut = chance.randrange(1, len(packet))
            return chance.choice((packet[:cut], packet[cut:]))
        if harm != "lost":
            self._late.append(packet)
        return packet if harm == "repeated" else b""


class Witness:
    """Holds what a client is given against what the device sent."""

    def __init__(self, campaign: Campaign) -> None:
        self.sample: Sample | None = None
        self.sample_count = 0
        self.sent: dict[int, Gaze] = {}
        self._campaign = campaign
        self._decoder = framing.Decoder(framing.TO_HOST)
        self._event_s = -math.inf

    def overhear(self, stream: bytes) -> bytes:
        for packet in self._decoder.feed(stream):
            if packet.kind == Gaze.KIND:
                gaze = Gaze.unpack(packet.payload)
                self.sent[gaze.sequence] = gaze
                self.sent.pop((gaze.sequence - 1000) & SEQUENCE_MASK, None)
        return stream

    def receive(self, item: Item) -> None:
        require = self._campaign.require
        if isinstance(item, Sample):
            sent, last = self.sent.get(item.sequence), self.sample
            true = sent and Sample.from_reading(sent, item.time_s, sent.sequence)
            require(str(item) == str(true).replace("drifted=0", "drifted=False"), "a wrong sample", item)
            if last:
                step = (item.sequence - last.sequence) & SEQUENCE_MASK
                require(
                    0 < step < 1000 and item.time_s > last.time_s, "a sample repeated or out of order", item
                )
            self.sample = item
            self.sample_count += 1
        elif isinstance(item, Event) and item.finished:
            require(item.end_s > self._event_s, "an event repeated or out of order", item)
            self._event_s = item.end_s
            self._campaign.counts["events delivered"] += 1


def run(campaign: Campaign, count: int) -> None:
    fake_training.install(campaign.patch)
    _stream_gaze(campaign, count)
    _drive_mouse(campaign, count // 10)


def _stream_gaze(campaign: Campaign, count: int) -> None:
    chance, board = campaign.chance, Board(model_for())
    campaign.patch.setattr("time.perf_counter_ns", board.bench.clock.now_ns)
    campaign.patch.setattr("time.perf_counter", lambda: board.bench.clock.now_ns() / 1e9)
    board.device.sequence = SEQUENCE_MASK - count // 4
    noise, witness, connection = Noise(campaign, "to the host"), Witness(campaign), Connection(board)
    board.tamper = witness.overhear
    feed = Feed(connection, live=True)
    feed.listen(witness.receive, True)
    feed.restart(SUBSCRIPTIONS, 16)
    first = witness.sample.sequence if witness.sample else board.device.sequence
    heartbeat, preview_s = board.device.host.heartbeat, -math.inf

    def take_frame() -> None:
        sequence = board.device.sequence
        connection.wait(lambda: board.device.sequence != sequence)

    while noise.count < count:
        board.bench.camera.gaze = (chance.random(), chance.random()) if chance.random() < 0.9 else None
        connection.send(heartbeat, board.device.sequence % 0xFFFF + 1)
        board.tamper = lambda stream: noise(witness.overhear(stream))
        for _ in range(chance.randint(1, 12)):
            take_frame()
            if feed.preview:
                campaign.require(feed.preview.sample.time_s >= preview_s, "an old preview replaced a newer")
                preview_s = feed.preview.sample.time_s
        board.tamper = witness.overhear
        take_frame()
        newest = (board.device.sequence - 1) & SEQUENCE_MASK
        campaign.require(
            feed.latest and feed.latest.sequence == newest, "a whole packet was not read", newest
        )
        campaign.counts["recoveries by the next whole packet"] += 1
    missed = ((board.device.sequence - first) & SEQUENCE_MASK) - witness.sample_count
    campaign.require(feed.dropped_count == missed, "dropped_count is wrong", (feed.dropped_count, missed))
    campaign.counts["samples delivered"] = witness.sample_count


def _drive_mouse(campaign: Campaign, count: int) -> None:
    """As the host does, each click is sent again until it is answered."""
    board, noise = Board(model_for()), Noise(campaign, "to the device")
    decoder = framing.Decoder(framing.TO_HOST)
    click = b"".join(struct.pack(MOUSE_FORMAT, 5, 5, buttons, 0) for buttons in (1, 0))
    number = 0
    while noise.count < count:
        number += 1
        request_id, before = number % 0xFFFF + 1, board.mouse.click_count
        packet = framing.encode(
            framing.TO_DEVICE, MouseReports.KIND, request_id, MouseReports(number, click).pack()
        )
        while all(reply.request_id != request_id for reply in decoder.feed(board.read(0))):
            board.bench.send(Heartbeat(OWN_POINTER, 0, 0))
            board.write(noise(packet))
        campaign.require(board.mouse.click_count == before + 1, "a click was lost or made twice", number)
    campaign.counts["clicks"] = number
