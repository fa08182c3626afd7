"""Prints all that a device says in a fixed conversation: conversation.py REPOSITORY STORE_FOLDER."""

# ruff: noqa: E402 (the path must be set first)
import sys

sys.path[:0] = [sys.argv[1] + "/firmware", sys.argv[1] + "/tests"]

from binascii import hexlify
from hashlib import sha256

from gazelet_firmware.device import trackers
from gazelet_firmware.device.file_store import FileStore
from gazelet_firmware.protocol import framing, messages
from support import fakes

trackers.build_tracker = fakes.build_tracker


def talk(bench, message, step_count=1):
    bench.send(message, 5)
    for _ in range(step_count):
        bench.device.step()
    print(hexlify(bench.take()).decode())


def damage_packets():
    decoder, chance = framing.Decoder(framing.TO_HOST), 1
    for index in range(200):
        chance = chance * 48271 % 2147483647
        payload = bytes((chance >> shift & 3) + (0xDB if shift % 3 else 0xBE) for shift in range(index % 28))
        stream = bytearray(framing.encode(framing.TO_HOST, index, chance & 0xFFFF, payload))
        if index % 3 == 0:
            stream[chance % len(stream)] ^= 1 << index % 8
        got = [packet for byte in stream for packet in decoder.feed(bytes([byte]))]
        print(hexlify(stream), [(each.kind, each.request_id, hexlify(each.payload)) for each in got])
    print(decoder.damaged_count)


def converse():
    bench = fakes.Bench(FileStore(sys.argv[2]))
    model = b'{"dwell_s": 2}\n{"method": "strip", "shift": [0.25, 0], '
    model += b'"screen": [640, 480], "frame_width": 32}'
    talk(bench, messages.Heartbeat(messages.GAZE | messages.OBSERVATIONS | messages.PREVIEW, 9, 16), 4)
    talk(bench, messages.UploadCommit())
    talk(bench, messages.UploadBegin(len(model), sha256(model).digest(), "profile"))
    talk(bench, messages.UploadChunk(0, model[:30]))
    talk(bench, messages.UploadChunk(20, model[20:]))
    talk(bench, messages.UploadCommit())
    talk(bench, messages.Target(0.25, 0.75), 3)
    for x in (200, 205, 400, 195):  # its last digits may differ between interpreters
        reply = bench.ask(messages.Confirm(x, 350, bench.clock.now_ns(), 60, 0), messages.CorrectionReply)
        terms = bench.device.trackers.stored.correction.terms
        print(reply.outcome, len(reply.correction), [round(1000 * term) for term in terms])
    bench.ask(messages.SetCorrection(reply.correction), messages.CorrectionReply)
    print([round(100 * term) for term in bench.device.trackers.stored.correction.terms])
    talk(bench, messages.SetCorrection(b""))
    talk(bench, messages.Configure({"eyes": "both"}))
    bench.ask(messages.Configure({"eyes": "left"}), messages.Configuration)
    bench.camera.error = RuntimeError("unplugged")
    talk(bench, messages.Pull(0), 60)
    talk(bench, messages.Heartbeat(0, 0, 0))

    bench = fakes.Bench(FileStore(sys.argv[2]))
    facts = bench.ask(messages.Hello(), messages.Identity).facts
    print(facts["model_id"], facts["screen_px"], facts["capabilities"], bench.device.settings["eyes"])
    bench.device.step()
    bench.link.inbound = b"Start\r\n"
    for _ in range(3):
        bench.device.step()
    print(bench.take())


damage_packets()
converse()
