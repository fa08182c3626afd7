"""The firmware's log. It is in memory, outlives a restart of the firmware, and cannot grow."""

import logging
import logging.handlers
import sys
from pathlib import Path

from ...device.diagnostics import Log

FILE_BYTES = 30_000


def start_logging(folder: Path) -> None:
    file = logging.handlers.RotatingFileHandler(folder / "log", maxBytes=FILE_BYTES, backupCount=1)
    logging.basicConfig(handlers=[file, logging.StreamHandler()], format="%(asctime)s %(message)s")
    logging.getLogger("gazelet_firmware").setLevel(logging.INFO)
    sys.excepthook = lambda *error: logging.critical("The firmware crashed.", exc_info=error)


class FileLog(Log):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, line: str) -> None:
        logging.getLogger(__name__).info("%s", line)

    def read(self) -> str:
        paths = (self._folder / "log.1", self._folder / "log")
        return "".join(path.read_text(errors="replace")[-FILE_BYTES:] for path in paths if path.exists())
