"""Runs a choreography against a device."""

from collections.abc import Callable, Iterator

from gazelet.calibration.choreography import Choreography, Cue
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.training.samples import TargetSample
from gazelet_firmware.formats.method_table import wears_strip

REDRAW_S = 1 / 60
GIVE_UP_S = 10.0
# A frame is matched to its target by its timestamp, so a late one is still good.
MAX_AGE_S = 60.0


def perform(
    client: Client, choreography: Choreography, draw: Callable[[Cue], None]
) -> Iterator[TargetSample]:
    """Yields each sample. `draw` returns once the cue is on the screen, and raises to cancel.

    The device's pointer stays still afterwards, until `client.stream()` or the connection's end.
    """
    require_watcher(client)
    client.stream(observations=True, calibrating=True)
    screen, sent_position = choreography.screen, None
    while not choreography.done:
        cue = choreography.cue(client.now_s())
        draw(cue)
        if (place := (cue.x_px / screen.width_px, cue.y_px / screen.height_px)) != sent_position:
            client.show_target(*place)
            sent_position = place
        choreography.shown(client.now_s())
        capture = client.read(REDRAW_S, MAX_AGE_S)
        while capture:
            if kept := choreography.feed(capture):
                yield kept
            if choreography.unseen_s >= GIVE_UP_S:
                raise GazeletError(client.problem or _why_unseen(capture.sample.state, client.method))
            capture = client.read(0, MAX_AGE_S) if client.info.live else None


def require_watcher(client: Client) -> None:
    if client.info.plays_file:
        raise GazeletError("A file cannot look at targets. Use `gazelet train` on a recording.")


def _why_unseen(state: str, method: str) -> str:
    if state != "no_head":
        return f"No open eye was seen for {GIVE_UP_S:.0f} s. Add light, and check for glare on your lenses."
    if not wears_strip(method):
        return f"No face was seen for {GIVE_UP_S:.0f} s. Face the camera from about 50 cm, in good light."
    return (
        f"No strip was seen for {GIVE_UP_S:.0f} s. Wear the one that `gazelet strip` prints and face the "
        "camera from about 50 cm, or use --method face."
    )
