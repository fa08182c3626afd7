"""macOS's permissions. Without one, the calls that need it succeed and do nothing, so ask first."""

import ctypes
import sys

from gazelet.errors import GazeletError


def require_accessibility() -> None:
    if not _granted("ApplicationServices", "AXIsProcessTrusted"):
        raise GazeletError(
            "macOS does not let gazelet click or type. In System Settings, Privacy & Security, "
            "Accessibility, turn on gazelet, or the terminal that started it. Then start gazelet again."
        )


def may_record_screen() -> bool:
    """The first time, macOS asks the user."""
    return _granted("CoreGraphics", "CGRequestScreenCaptureAccess")


def _granted(framework: str, question: str) -> bool:
    if sys.platform != "darwin":
        return True
    ask = ctypes.CDLL(f"/System/Library/Frameworks/{framework}.framework/{framework}")[question]
    ask.restype = ctypes.c_bool
    return bool(ask())
