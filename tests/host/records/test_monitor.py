import pytest

from gazelet.errors import GazeletError
from gazelet.records.monitor import Monitor, choose_monitor, measured_screen
from gazelet.screen import Screen

DESKTOP = (-1920, 0, 5760, 2160)
LEFT = Monitor("HDMI-1", (-1920, 1080, 1920, 1080), (-1920, 1080, 1920, 1080), DESKTOP, Screen(1920, 1080))
RIGHT = Monitor("DP-1", (0, 0, 1920, 1080), (0, 0, 3840, 2160), DESKTOP, Screen(3840, 2160), primary=True)


@pytest.mark.parametrize(
    ("asked", "noted", "calibrated", "chosen"),
    [
        ("1", "DP-1", RIGHT.screen, LEFT),
        (" dp-1", "", None, RIGHT),
        (None, "HDMI-1", None, LEFT),
        pytest.param(None, "HDMI-1", RIGHT.screen, LEFT, id="its resolution was changed"),
        pytest.param(None, "DP-2", RIGHT.screen, RIGHT, id="it was moved to another socket"),
    ],
)
def test_the_monitor_is_the_one_asked_for_or_calibrated(asked, noted, calibrated, chosen):
    assert choose_monitor([LEFT, RIGHT], asked, noted, calibrated) is chosen


def test_it_never_guesses_and_never_takes_another_for_a_missing_one():
    assert choose_monitor([LEFT], None) is LEFT
    for present, asked, calibrated in (
        ([LEFT, RIGHT], None, None),
        ([LEFT], "2", None),
        ([LEFT], None, RIGHT.screen),
    ):
        with pytest.raises(GazeletError, match="1: HDMI-1, 1920 x 1080 at -1920, 1080"):
            choose_monitor(present, asked, "", calibrated)


def test_a_monitor_left_of_the_primary_has_its_share_of_the_desktop():
    assert LEFT.area == pytest.approx((0, 0.5, 1 / 3, 0.5))


@pytest.mark.parametrize("size_mm", [(0, 0), (160, 90), (508, 286), (677, 381), (339, 190), (531, 400)])
def test_a_made_up_size_is_unknown(size_mm):
    assert measured_screen(1920, 1080, *size_mm) == Screen(1920, 1080)


def test_a_turned_monitor_has_its_size_turned():
    assert measured_screen(1080, 1920, 531, 299) == Screen(1080, 1920, 299, 531)
