"""Each campaign of tests/faults, at a small size."""

import sys

import pytest

from faults.campaign import conduct

SIZES = {
    "serial": (5000, "samples delivered"),
    "messages": (3000, "changed requests"),
    "device_writes": (12, "kills in a firmware update"),
    "host_writes": (15, "kills in a recording"),
    "bundles": (500, "bundles"),
    "opengaze": (10_000, "answered ACK"),
    "profiles": (100, "profiles with every index checked"),
    "frames": (2, "of them with gaze"),
    "soak": (3000, "clicks"),
    "days": (6, "ended with: Recentered"),
}


@pytest.mark.parametrize("name", SIZES)
def test_the_campaign_finds_no_fault(name):
    if name == "soak" and sys.platform != "linux":
        pytest.skip("it needs a pseudo-terminal and /proc")
    count, evidence = SIZES[name]
    campaign = conduct(name, count)
    assert campaign.examples == {}
    assert campaign.counts[evidence]
