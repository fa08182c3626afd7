"""The webcam's pointer on Linux, in a real kernel."""

import sys

import pytest

from gazelet.errors import GazeletError
from support.rig import GUEST, run_in_vm

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uinput is Linux's")


@pytest.mark.gadget
def test_the_kernel_takes_it_for_a_mouse_and_a_real_one_is_told_from_it(tmp_path):
    found, _ = run_in_vm(tmp_path, sys.executable, GUEST / "system_pointer.py")
    assert "mouse" in found["handlers"]
    # x and y on the desktop's right half, the right button down and up, the wheel, and the same place again.
    assert found["events"] == [
        [3, 0, 24584],
        [3, 1, 8208],
        [1, 273, 1],
        [1, 273, 0],
        [2, 8, -2],
        [3, 0, 24585],
    ]
    assert (found["own_noticed"], found["other_noticed"], found["unplugged_noticed"]) == (False, True, False)


def test_a_forbidden_or_missing_node_names_the_cure(tmp_path):
    from gazelet.pointer.uinput_backend import UinputBackend
    from gazelet.records.monitor import Monitor
    from gazelet.screen import Screen

    box = (0, 0, 10, 10)
    with pytest.raises(GazeletError, match=r"No such file.*\n.*udev/rules\.d"):
        UinputBackend(Screen(10, 10), Monitor("", box, box, box, Screen(10, 10)), tmp_path / "uinput")
