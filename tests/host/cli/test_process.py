"""What only a process of its own shows: signals, standard input and start-up."""

import csv
import signal
import subprocess
import sys

import pytest

from gazelet.calibration.draft import drafted_count
from gazelet.storage import profile_store
from support.serving import WITH_FAKE_TRAINING, fake_device, until

pytestmark = pytest.mark.usefixtures("fake_tracking")


def start(*words, before="", **pipes):
    return subprocess.Popen(
        [sys.executable, "-c", before + WITH_FAKE_TRAINING, *map(str, words)], stderr=subprocess.PIPE, **pipes
    )


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_calibration_that_is_told_to_stop_saves_its_draft(name):
    heed = f"import signal; signal.signal(signal.{name}, signal.SIG_DFL)\n"  # the tests may run under nohup
    with fake_device() as device:
        camera, targets = device.device.camera, set()
        look_at = camera.look_at
        camera.look_at = lambda x, y: (targets.add((x, y)), look_at(x, y))
        with start("calibrate", "--source", device.port, "--profile", "ada", before=heed) as process:
            until(lambda: len(targets) > 1)
            process.send_signal(getattr(signal, name))
            assert b"Traceback" not in process.stderr.read()
    assert drafted_count(profile_store.path_of("ada")) > 0


def test_ctrl_c_during_the_first_import_of_any_weight_is_quiet():
    script = """
import sys
def interrupt(event, details):
    if event == "import" and details[0] in ("typer", "serial", "gazelet.errors", "gazelet_firmware"):
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
from gazelet.cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


def test_markers_sent_during_start_up_keep_their_times(tmp_path):
    # The imports stand still until both markers have been read.
    stall = """
import sys, time
def stall(event, details):
    if event == "import" and details[0] == "gazelet.cli.app":
        lines = sys.modules["gazelet.cli.stamped_lines"].stamped_input()
        for count in (1, 3):
            while len(lines) < count:
                time.sleep(0.01)
            print(time.perf_counter(), flush=True)
sys.addaudithook(stall)
"""
    log, pipe = tmp_path / "gaze.csv", subprocess.PIPE
    with fake_device() as device:
        words = "record", log, "--source", device.port, "--markers", "--seconds", 0.2
        with start(*words, before=stall, stdin=pipe, stdout=pipe, bufsize=0) as process:
            read_s = []
            for lines in (b"first\n", b"caf\xe9\nsecond\n"):
                process.stdin.write(lines)
                read_s.append(float(process.stdout.readline()))
            assert b"is not UTF-8" in process.stderr.read()
            assert process.wait() == 0
    rows = csv.DictReader(line for line in log.read_text().splitlines() if line[0] != "#")
    marked_s = {row["marker"]: float(row["time_s"]) for row in rows if row["marker"]}
    assert list(marked_s) == ["first", "second"]
    assert marked_s["first"] < read_s[0] < marked_s["second"] < read_s[1]


def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "kernel.py").write_text("""
from numba.core.caching import CacheImpl
from gazelet_firmware.kernels.numba_viper import viper
CacheImpl._locator_classes = []  # as when every folder is read-only, which a test run by root cannot arrange
@viper
def double(number: int) -> int:
    return 2 * number
print(double(21))
""")
    assert subprocess.check_output([sys.executable, tmp_path / "kernel.py"]).strip() == b"42"
