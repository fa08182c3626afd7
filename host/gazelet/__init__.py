"""Where on the screen its user is looking."""

from gazelet.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.sample import Sample
from gazelet.tracker import Tracker

__all__ = ["Client", "DeviceLostError", "GazeletError", "Sample", "Tracker", "connect"]
