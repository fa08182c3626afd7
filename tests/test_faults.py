"""Each campaign of tests/faults, at a small size."""

import random
import sys

import pytest

from faults import frames
from faults.campaign import Campaign, conduct
from gazelet_firmware.formats.method_table import METHODS

SIZES = {
    "serial": (5000, "samples delivered"),
    "messages": (3000, "changed requests"),
    "device_writes": (12, "kills in a firmware update"),
    "host_writes": (15, "kills in a recording"),
    "bundles": (500, "bundles"),
    "opengaze": (10_000, "answered ACK"),
    "profiles": (100, "profiles with every index checked"),
    "soak": (3000, "clicks"),
    "days": (6, "ended with: Recentered"),
}
HARD_FACE = 3  # Noise swamps this person's irises, and the gaps between fingers pass for their other eye.


@pytest.mark.parametrize("name", SIZES)
def test_the_campaign_finds_no_fault(name):
    if name == "soak" and sys.platform != "linux":
        pytest.skip("it needs a pseudo-terminal and /proc")
    count, evidence = SIZES[name]
    campaign = conduct(name, count)
    assert campaign.examples == {}
    assert campaign.counts[evidence]


@pytest.mark.parametrize("method", METHODS)
def test_odd_frames_give_no_wrong_gaze_and_no_click(tmp_path, monkeypatch, method):
    campaign = Campaign(random.Random(0), tmp_path, monkeypatch)
    frames.try_calibration(
        campaign, METHODS.index(method) + len(METHODS) * (HARD_FACE if method == "face" else 0)
    )
    assert campaign.examples == {}
    assert campaign.counts["of them with gaze"]
