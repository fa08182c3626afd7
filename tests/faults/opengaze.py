"""Fuzzes the Open Gaze parser and session. Every answer must be XML, and come quickly."""

import time
from xml.etree.ElementTree import fromstring

from gazelet.outputs.opengaze.records import Records
from gazelet.outputs.opengaze.session import Session
from gazelet.outputs.opengaze.wire import MAX_LINE_BYTES
from gazelet.records.events import marker_text
from gazelet.records.sample import Sample
from gazelet.screen import Screen

from .campaign import Campaign
from .mutation import mutated

FULL_COUNT = 1_000_000
LINES_A_SESSION = 200
SLOW_S = 0.1  # of CPU, for one line
SCREEN = Screen(1000, 500)
COMMANDS = (
    b'<SET ID="ENABLE_SEND_DATA" STATE="%s" />',
    b'<SET ID="ENABLE_SEND_USER_DATA" STATE="%s" />',
    b'<SET ID="USER_DATA" VALUE="%s" />',
    b'<SET ID="USER_DATA" VALUE="%s" DUR="1" />',
    b'<SET ID="CALIBRATE_ADDPOINT" X="%s" Y="1" />',
    b'<SET ID="CALIBRATE_TIMEOUT" VALUE="%s" />',
    b'<SET ID="CALIBRATE_START" STATE="%s" />',
    b'<SET ID="CALIBRATE_CLEAR" %s/>',
    b'<GET ID="%s" />',
)
PIECES = (
    *(
        b"1",
        b"0",
        b".5",
        b"e999",
        b"nan",
        b"-",
        b"USER_DATA",
        b"SCREEN_SIZE",
        b" ",
        b'"',
        b'" A="',
        b"/>",
        b"<",
        b"=",
    ),
    *(
        b"&amp;",
        b"&#0;",
        b"&#xD800;",
        b"&#xFFFF;",
        b"&#9999999;",
        b"&#x1FFFE;",
        b"\xef\xbf\xbe",
        b"\xed\xa0\x80",
    ),
    *(b"\xc2\x85", b"\xf0\x9f\x91\x81", b"\xd9\xa1", b"\x1b", b"\r"),
)


def run(campaign: Campaign, count: int) -> None:
    chance, groups = campaign.chance, Records(0).groups(Sample(1, 0, "blink"), SCREEN)
    for index in range(count):
        if not index % LINES_A_SESSION:
            session = _session()
        value = b"".join(chance.choices(PIECES, k=chance.choice((1, 1, 2, 5))))
        line = chance.choice(COMMANDS) % (
            value * ((MAX_LINE_BYTES - 60) // len(value) if chance.random() < 0.002 else 1)
        )
        line = mutated(chance, line) if chance.random() < 0.4 else line
        began_s = time.thread_time()
        with campaign.attempt("lines", example=line):
            if answer := session.answer(line):
                campaign.counts[f"answered {fromstring(answer).tag}"] += 1
            record = session.record(groups)
            campaign.require(
                fromstring(record).tag == "REC" and record.count(b"\n") == 1, "a broken record", line
            )
        campaign.require(time.thread_time() - began_s < SLOW_S, "a slow line", line)


def _session() -> Session:
    session = Session(
        SCREEN, lambda text: session.note_marker(marker_text(text)), lambda _: None, lambda _: None
    )
    for command in COMMANDS[:2]:
        session.answer(command % b"1")
    return session
