import re
import subprocess
import sys

from gazelet_firmware.formats import observation
from gazelet_firmware.kernels.numba_viper import _frozen

PROGRAM = """
import sys
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.tracking.face import face_mapper
from gazelet_firmware.tracking.tracker import Tracker

Tracker("face").process(Frame(bytearray(640 * 480), 640, 480, 640, 0))
print(*{"cv2", "scipy.linalg", "numba.np.arraymath"} & set(sys.modules))
"""


def test_cached_kernels_load_neither_the_rest_of_the_compiler_nor_opencv():
    for _ in range(2):  # The first may have to compile.
        done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert done.stdout.split() == []


def test_a_kernels_stamp_follows_the_firmwares_numbers_and_no_librarys(monkeypatch):
    names = {"re": re, "observation": observation}
    before = _frozen(names)
    monkeypatch.setattr(re, "_MAXCACHE", 50)
    assert _frozen(names) == before
    monkeypatch.setattr(observation, "FACE_ROWS", 1)
    assert _frozen(names) != before
