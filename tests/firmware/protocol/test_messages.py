import contextlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet_firmware.protocol import messages
from gazelet_firmware.protocol.codec import Message, MessageError
from support.tools import require

ROOT = Path(__file__).parents[3]
CLASSES = [each for each in vars(messages).values() if isinstance(each, type) and getattr(each, "KIND", 0)]


def test_each_kind_has_one_message_and_a_row_in_the_manual():
    assert len({each.KIND for each in CLASSES}) == len(CLASSES)
    rows = re.findall(
        r"^\| (0x\w\w) \| (\w+) \|", (ROOT / "docs/reference/protocol.md").read_text("utf-8"), re.MULTILINE
    )
    assert {(f"0x{each.KIND:02X}", each.__name__) for each in CLASSES} <= set(rows)


@given(st.sampled_from(CLASSES), st.binary(max_size=150))
def test_any_payload_is_read_or_refused(message_class, payload):
    with contextlib.suppress(MessageError):
        assert isinstance(message_class.unpack(payload), Message)


@pytest.mark.parametrize(
    "message",
    [
        messages.HeartbeatReply(-(2**62), 2**32 - 1, 0, 1, "caméra"),
        messages.Configure({"eyes": "left"}),
        messages.UploadChunk(4096, b"\x00\xc0"),
        messages.Done(),
    ],
)
def test_fields_come_back(message):
    assert vars(type(message).unpack(message.pack())) == vars(message)


@pytest.mark.parametrize("payload", [b"[]", b"\xff", b"{", b"[" * 8000])
def test_settings_must_be_a_json_object(payload):
    with pytest.raises(MessageError):
        messages.Configure.unpack(payload)


def test_micropython_holds_the_same_conversation(tmp_path):
    transcripts = []
    for name, interpreter in (("cpython", sys.executable), ("micropython", require("micropython"))):
        words = [interpreter, ROOT / "tests/support/conversation.py", ROOT, tmp_path / name]
        done = subprocess.run(words, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        transcripts.append(done.stdout.splitlines())
    assert transcripts[0] == transcripts[1]
    assert len(transcripts[0]) > 200
