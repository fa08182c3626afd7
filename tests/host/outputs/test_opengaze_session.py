import math
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet.outputs.opengaze.records import Records
from gazelet.outputs.opengaze.session import Session
from gazelet.outputs.opengaze.wire import element, parse
from gazelet.records.events import Event, marker_text
from gazelet.records.sample import Sample
from gazelet.screen import Screen

SCREEN = Screen(1000, 500)
SEEN = Sample(11.0, 0, "tracking", 1, False, 250, 375)


def open_session(*groups):
    marks, requests = [], []
    session = Session(SCREEN, lambda text: marks.append(marker_text(text)), requests.append, print)
    for group in (*groups, "DATA"):
        session.answer(f'<SET ID="ENABLE_SEND_{group}" STATE="1" />'.encode())
    return session, marks, requests


def record(session, sample=SEEN, records=None):
    return fromstring(session.record((records or Records(10)).groups(sample, SCREEN))).attrib


def test_a_record_has_the_enabled_fields_and_a_lost_eye_is_invalid():
    session, _, _ = open_session("POG_BEST", "TIME", "GSR")
    assert record(session) == {"TIME": "1.00000", "BPOGX": "0.25000", "BPOGY": "0.75000", "BPOGV": "1"}
    assert list(record(session, Sample(11, 0, "blink")).values())[1:] == ["0.00000", "0.00000", "0"]


def test_fixations_are_numbered_and_valid_only_while_they_last():
    (session, _, _), records, seen = open_session("POG_FIX"), Records(10), []
    for span in ((10.5, 10.6), (10.5001, 10.7), None, (10.8, 11.0)):
        if span:
            records.note(Event("fixation", *span, 500, 250, math.nan, math.nan, finished=False))
        seen.append(record(session, records=records))
    assert [(each["FPOGID"], each["FPOGV"]) for each in seen] == [
        ("1", "1"),
        ("1", "1"),
        ("1", "0"),
        ("2", "1"),
    ]
    assert [seen[-1][name] for name in ("FPOGX", "FPOGS", "FPOGD")] == ["0.50000", "0.80000", "0.20000"]


def test_each_marker_gets_a_record_and_stays_only_without_a_duration():
    session, marks, _ = open_session("USER_DATA")
    for attributes in ('VALUE="say "hi" &amp; a<b&copy" DUR="1"', 'VALUE="block 2"'):
        session.answer(f'<SET ID="USER_DATA" {attributes} />\r\n'.encode())
        session.note_marker(marks[-1])
    assert [record(session)["USER"] for _ in range(3)] == ['say "hi" & a<b&copy', "block 2", "block 2"]


def test_a_calibration_gets_the_points_and_times_once_and_can_be_cancelled():
    session, _, requests = open_session()
    for command in ('CLEAR"', 'ADDPOINT" X="0.1" Y="1"', 'DELAY" VALUE="2"', *['START" STATE="1"'] * 2):
        assert session.answer(f'<SET ID="CALIBRATE_{command} />'.encode()).startswith(b"<ACK")
    [request] = requests
    assert (request.points, request.delay_s, request.shown) == (((0.1, 1),), 2, False)
    session.answer(b'<SET ID="CALIBRATE_START" STATE="0" />')
    assert request.cancelled


@pytest.mark.parametrize(
    "line",
    [
        b"hello",
        b'<GET ID="UNKNOWN" />',
        b'<SET ID="ENABLE_SEND_DATA" />',
        b'<SET ID="CALIBRATE_ADDPOINT" X="nan" Y="0" />',
        b'<SET ID="CALIBRATE_TIMEOUT" VALUE="1e9" />',
    ],
)
def test_a_bad_command_gets_a_nack(line):
    assert fromstring(open_session()[0].answer(line)).tag == "NACK"


PIECES = [
    b"<SET ",
    b"<GET ",
    b'ID="USER_DATA" ',
    b'ID="CALIBRATE_ADDPOINT" ',
    b'VALUE="',
    b'X="1" ',
    b"&#0;",
    b"/>",
]
VALUES = st.lists(st.sampled_from([*PIECES, b'"']) | st.binary(max_size=3), max_size=8).map(b"".join)


@given(VALUES | VALUES.map(lambda value: b'<SET ID="USER_DATA" VALUE="' + value + b'" />'))
def test_any_line_leaves_every_answer_and_record_well_formed(line):
    session, _, _ = open_session("USER_DATA")
    if answer := session.answer(line):
        assert fromstring(answer).tag in ("ACK", "NACK")
    assert record(session)["USER"]


@given(st.text(min_size=1).map(lambda text: marker_text(text + ".")))
def test_text_survives_xml_and_has_nothing_that_psychopy_splits_at(text):
    line = element("SET", {"ID": "USER_DATA", "VALUE": text})
    assert fromstring(line).attrib["VALUE"] == parse(line)[2]["VALUE"] == text
    assert (len(line.split()), line.count(b"="), line.count(b"/>")) == (4, 2, 1)


def test_drifted_gaze_is_given_as_invalid_and_says_why():
    session, _, _ = open_session("POG_BEST", "POG_LEFT", "POG_RIGHT")
    fields = record(session, Sample(11.0, 0, "tracking", 1, True, 250, 375))
    assert [fields[name] for name in ("BPOGX", "BPOGV", "LPOGV", "RPOGV", "DRIFTED")] == ["0.25000", *"0001"]


def test_a_marker_that_is_not_utf8_is_refused():
    session, marks, _ = open_session()
    assert session.answer(b'<SET ID="USER_DATA" VALUE="caf\xe9" />').startswith(b"<NACK")
    assert marks == []
