"""Where on the screen its user is looking."""

from gazelet.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.events import Event, Marker
from gazelet.link.transport import DeviceLostError
from gazelet.regions import Attention, Region, read_regions
from gazelet.sample import Sample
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
