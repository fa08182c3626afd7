"""Where on the screen its user is looking."""

from gazelet.analysis.regions import Attention, Region, read_regions
from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.records.events import Event, Marker
from gazelet.records.sample import Sample
from gazelet.tracker import Tracker

__all__ = [
    "Attention",
    "Client",
    "DeviceLostError",
    "Event",
    "GazeletError",
    "Marker",
    "Region",
    "Sample",
    "Tracker",
    "connect",
    "read_regions",
]
