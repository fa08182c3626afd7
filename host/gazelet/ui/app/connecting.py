"""Opens the app's camera, and shows any compiling that this takes."""

from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.sources.cameras import NamedCamera, find_again
from gazelet.sources.open_source import is_device
from gazelet.storage import profile_store
from gazelet.storage.profile import usable_profile
from gazelet.ui.app.dialog import Dialog
from gazelet_firmware.device.trackers import build_tracker
from gazelet_firmware.formats.method_table import METHODS


def connect_to(camera: NamedCamera, dialog: Dialog) -> Client:
    """With its calibration, unless that is missing or damaged."""
    source = find_again(camera)
    if is_device(source):
        return connect(source)
    import cv2

    cv2.setNumThreads(
        0
    )  # on jobs this small its threads mostly spin, which adds a third to an idle app's cost
    profile = usable_profile(path := profile_store.locate(None))
    try:
        dialog.while_compiling(lambda: build_tracker(METHODS[0], profile.model if profile else b""))
    except ValueError:
        profile = None
    client = connect(source, method=METHODS[0] if path.exists() and not profile else None)
    if client.info.plays_file:
        client.close()
        raise GazeletError("A file's gaze would click at random. Choose a camera.")
    return client
