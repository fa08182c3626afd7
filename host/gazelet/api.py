"""The public names, which programs import from `gazelet`."""

from gazelet.analysis.regions import Attention, Region, read_regions
from gazelet.calibration.custom_display import calibrate
from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.peripheral.device_pointer import DevicePointer
from gazelet.records.drift_checks import DriftCheck
from gazelet.records.events import Event, Marker
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.storage.profile import Profile, load_profile
from gazelet.tracker import Tracker

__all__ = [
    "Attention",
    "Client",
    "DeviceLostError",
    "DevicePointer",
    "DriftCheck",
    "Event",
    "GazeletError",
    "Marker",
    "Profile",
    "Region",
    "Sample",
    "Screen",
    "Tracker",
    "calibrate",
    "connect",
    "load_profile",
    "read_regions",
]
