"""Where things are on an installed Pi. The files in system/ name the same places."""

from pathlib import Path

CARD_SETTINGS = Path("/boot/firmware/gazelet/settings.json")
STATE = Path("/var/lib/gazelet")  # the only place that outlives a restart
RUNTIME = Path("/run/gazelet")
