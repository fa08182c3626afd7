"""Fuzzes both decoders with junk, and both ends with changed messages under a right checksum."""

import json
import struct
from hashlib import sha256

from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet_firmware.device import settings
from gazelet_firmware.device.diagnostics import Diagnostics, Log
from gazelet_firmware.protocol import framing, messages
from gazelet_firmware.protocol.codec import Message
from support import fake_training
from support.fakes import model_for

from .board import Board
from .campaign import Campaign
from .mutation import ODD_VALUES, TELLING_BYTES, mutated, mutated_json

FULL_COUNT = 300_000
TURNS = 30  # of one host with one board
PROFILE = messages.pack_profile(model_for(), {"eyes": "left"})
REQUESTS: tuple[Message, ...] = (
    messages.Hello(),
    messages.Heartbeat(0xEF, 1, 16),
    messages.Pull(0),
    messages.Target(0.5, 0.5),
    messages.Configure({name: definition.default for name, definition in settings.DEFINITIONS.items()}),
    messages.Trial({"method": "strip", "eyes": "left"}),
    messages.UploadBegin(len(PROFILE), sha256(PROFILE).digest(), "profile"),
    messages.UploadChunk(0, PROFILE),
    messages.UploadCommit(),
    messages.SetPointer({"paused": False, "next_click": "drag", "give_way_s": 0}),
    messages.MouseReports(1, struct.pack(messages.MOUSE_FORMAT, 5, 5, 1, 0)),
    messages.Benchmark(1, 2),
)


def run(campaign: Campaign, count: int) -> None:
    fake_training.install(campaign.patch)
    _feed_junk(campaign, count)
    for _ in range(count // TURNS):
        _confuse_device(campaign)
    while campaign.counts["changed replies"] < count // 10:
        _confuse_host(campaign)


def _feed_junk(campaign: Campaign, count: int) -> None:
    chance = campaign.chance
    decoders = {way: framing.Decoder(way) for way in (framing.TO_DEVICE, framing.TO_HOST)}
    for _ in range(count):
        direction, decoder = chance.choice(list(decoders.items()))
        size = chance.choice((1, 8, 100, 300_000 if chance.random() < 0.002 else 9))
        junk = chance.choice(
            (chance.randbytes(size), bytes(chance.choices(TELLING_BYTES, k=size)), bytes(size))
        )
        with campaign.attempt("pieces of junk", example=junk[:40]):
            campaign.require(not decoder.feed(junk), "junk passed for a packet", junk)
            chance.choice((decoder.take_lines, decoder.abandon))()
            if chance.random() < 0.3:
                read = [packet.payload for packet in decoder.feed(framing.encode(direction, 1, 1, junk[:99]))]
                campaign.require(read == [junk[:99]], "a whole packet was not read", junk)


def _changed(campaign: Campaign, payload: bytes) -> bytes:
    if payload.startswith(b'{"') and payload.endswith(b"}") and campaign.chance.random() < 0.8:
        return json.dumps(mutated_json(campaign.chance, json.loads(payload))).encode()
    return mutated(campaign.chance, payload)


def _confuse_device(campaign: Campaign) -> None:
    """The loop survives any exception, but it reports those that were no refusal."""
    chance, board, log = campaign.chance, Board(model_for()), Log()
    board.device.add(Diagnostics(board.device, log, dict))
    for _ in range(TURNS):
        request = chance.choice(REQUESTS)
        if chance.random() < 0.1:
            request = messages.Configure(
                {chance.choice(list(settings.DEFINITIONS)): chance.choice(ODD_VALUES)}
            )
            payload = request.pack()
        else:
            payload = _changed(campaign, request.pack())
        kind = request.KIND if chance.random() < 0.9 else chance.randrange(256)
        with campaign.attempt("changed requests", example=payload):
            board.bench.send(chance.choice(REQUESTS))
            board.write(framing.encode(framing.TO_DEVICE, kind, 1, payload))
            board.read(0)
    campaign.require(not log.read(), "the device failed", log.read())
    with campaign.attempt("restarts after them"):
        Board(store=board.device.store).bench.ask(messages.Hello(), messages.Identity)


def _confuse_host(campaign: Campaign) -> None:
    board, decoder = Board(model_for(), live=False), framing.Decoder(framing.TO_HOST)

    def tamper(stream: bytes) -> bytes:
        packets = decoder.feed(stream)
        for packet in packets:
            if campaign.chance.random() < 0.1:
                campaign.counts["changed replies"] += 1
                packet.payload = _changed(campaign, packet.payload)
        if not packets:  # a changed number has put the two out of step
            raise OSError("it has nothing more to say")
        return b"".join(framing.encode(framing.TO_HOST, p.kind, p.request_id, p.payload) for p in packets)

    board.tamper = tamper
    with campaign.attempt("connections", GazeletError), Client(board) as client:
        client.stream(preview_px=16)
        for _ in range(TURNS):
            client.read()
