import sys

import pytest

from gazelet.app.supervisor import MAX_LOG_BYTES, log_path, supervise
from gazelet.errors import GazeletError


def program(code):
    start = "import os, sys; from gazelet.app.supervisor import log; crash_count = int(sys.argv[1])"
    return [sys.executable, "-c", f"{start}\n{code}"]


def test_it_starts_again_after_each_crash_until_the_app_quits():
    supervise(
        program(
            "log(f'run {crash_count}'); crash_count or os.kill(os.getpid(), 9); exit(140 - 70 * crash_count)"
        )
    )
    assert [line for line in log_path().read_text().splitlines() if "run" in line] == [
        "run 0",
        "run 1",
        "run 2",
    ]


def test_without_a_desktop_it_ends_and_says_why():
    with pytest.raises(GazeletError, match=r"^No window\.$"):
        supervise(program("exit('gazelet: No window.')"))


def test_a_full_disk_neither_stops_the_app_nor_undoes_its_quit(home):
    log_path().symlink_to("/dev/full")
    supervise(program(f"log('waiting'); os.mkdir({str(home)!r} + f'/run {{crash_count}}')"))
    assert [path.name for path in home.glob("run *")] == ["run 0"]


def test_a_long_log_starts_afresh():
    log_path().write_bytes(b"x" * (MAX_LOG_BYTES + 1))
    supervise(program(""))
    assert log_path().read_text().startswith("Started")
