import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import cv2
import pytest

from support.serving import fake_device, until

pytestmark = pytest.mark.usefixtures("fake_tracking")

EXAMPLES = Path(__file__).parents[3] / "examples"
PHOTOGRAPH = """
import runpy, sys
example = runpy.run_path(sys.argv[1])
application = example["QApplication"]()
with example["gazelet"].connect(sys.argv[2]) as device:
    display = example["SmartDisplay"](device)
    display.resize(640, 480)
    while display.focus.isNull():
        application.processEvents()
    display.grab().save("display.png")
"""


@contextmanager
def running(name, folder):
    with fake_device() as device:
        words = [sys.executable, EXAMPLES / name, device.port]
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield device.device.camera, process.stdout
            finally:
                process.kill()


def test_print_gaze(tmp_path):
    with running("print_gaze.py", tmp_path) as (_, lines):
        assert any(line.endswith("tracking 160 360\n") for line in lines)


def test_attention(tmp_path):
    with running("attention.py", tmp_path) as (camera, lines):
        across = cycle([0.2] * 60 + [0.8] * 60)
        pass_time = camera.pass_time
        camera.pass_time = lambda: (pass_time(), camera.look_at(next(across), 0.5))
        assert any(line.startswith("saccade") and " 0.0 s" not in line for line in lines)


def test_experiment(tmp_path):
    with running("experiment.py", tmp_path) as (camera, lines):
        until(lambda: "right" in next(lines))
        camera.gaze = (0.9, 0.5)
        assert "That took" in lines.read()
    assert (tmp_path / "experiment.csv").read_text().count('"arrived"') == 2


def test_the_gaze_contingent_display_is_sharp_only_at_the_gaze(tmp_path):
    with fake_device() as device:
        words = [sys.executable, "-c", PHOTOGRAPH, EXAMPLES / "gaze_contingent.py", device.port]
        subprocess.run(
            words, cwd=tmp_path, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True, timeout=120
        )
    detail = abs(cv2.Laplacian(cv2.imread(str(tmp_path / "display.png"), cv2.IMREAD_GRAYSCALE), cv2.CV_32F))
    assert detail[290:430, 90:230].mean() > 10 * detail[50:190, 400:540].mean()
