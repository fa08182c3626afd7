import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet_firmware.protocol.framing import MAX_PAYLOAD_BYTES, TO_DEVICE, TO_HOST, Decoder, encode

payloads = st.binary(max_size=60) | st.lists(st.sampled_from(b"\xc0\xdb\xdc\xdd")).map(bytes)
packets = st.tuples(st.integers(0, 255), st.integers(0, 65535), payloads)


def read(decoder, stream, size):
    chunks = (stream[start : start + size] for start in range(0, len(stream), size))
    return [(got.kind, got.request_id, got.payload) for chunk in chunks for got in decoder.feed(chunk)]


def test_the_bytes_on_the_wire_are_those_of_the_manual():
    assert encode(TO_DEVICE, 3, 1, b"").hex(" ") == "c0 a5 01 03 01 00 86 0f 04 dd c0"


@given(st.lists(packets, max_size=5), st.integers(1, 200))
def test_packets_survive_any_chunking(sent, size):
    decoder = Decoder(TO_HOST)
    assert read(decoder, b"".join(encode(TO_HOST, *packet) for packet in sent), size) == sent
    assert decoder.damaged_count == 0


@given(st.binary(max_size=200), packets, st.integers(1, 50))
def test_the_first_whole_packet_after_junk_is_read(junk, packet, size):
    assert read(Decoder(TO_HOST), junk + encode(TO_HOST, *packet), size) == [packet]


def test_every_cut_is_dropped_and_counted():
    whole = encode(TO_HOST, 7, 1, b"some gaze")
    for cut in range(2, len(whole) - 1):
        decoder = Decoder(TO_HOST)
        assert read(decoder, whole[:cut] + whole, 1) == [(7, 1, b"some gaze")]
        assert decoder.damaged_count == 1


def test_damage_never_gives_a_wrong_packet_or_costs_the_next():
    chance, decoder = random.Random(1), Decoder(TO_HOST)
    for index in range(20_000):
        payload = chance.randbytes(70)
        whole = encode(TO_HOST, 7, index, payload)
        damaged = bytearray(whole)
        start = chance.randrange(len(whole))
        damaged[start : start + chance.randrange(4)] = chance.randbytes(chance.randrange(4))
        assert set(read(decoder, bytes(damaged), 64)) <= {(7, index, payload)}
        assert read(decoder, whole, 64)[-1] == (7, index, payload)
    assert decoder.damaged_count > 18_000


def test_an_echo_is_not_read():
    decoder = Decoder(TO_HOST)
    assert decoder.feed(encode(TO_DEVICE, 3, 1, b"")) == []
    assert (decoder.echoed_count, decoder.damaged_count) == (1, 0)


@pytest.mark.parametrize("direction", [TO_DEVICE, TO_HOST])
def test_the_largest_payload_passes_and_a_larger_is_refused(direction):
    payload = b"\xc0" * MAX_PAYLOAD_BYTES[direction]
    assert read(Decoder(direction), encode(direction, 1, 1, payload), 1000) == [(1, 1, payload)]
    with pytest.raises(ValueError, match="exceeds"):
        encode(direction, 1, 1, payload + b"x")


def test_endless_junk_is_not_hoarded():
    decoder = Decoder(TO_DEVICE)
    for _ in range(1000):
        decoder.feed(b"x" * 1000)
    decoder.feed(b"\n")
    assert sum(map(len, decoder.take_lines())) < 3 * MAX_PAYLOAD_BYTES[TO_DEVICE]


def test_text_inside_a_packet_is_not_a_line():
    decoder, whole = Decoder(TO_DEVICE), encode(TO_DEVICE, 1, 1, b"\nstart\n")
    decoder.feed(whole[:-5])
    assert decoder.take_lines() == []
    assert len(decoder.feed(whole[-5:])) == 1
