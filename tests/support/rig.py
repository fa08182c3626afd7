"""The emulators and Debian roots of tools/rig, which .ci/install-rig builds."""

import json
import os
import subprocess
from pathlib import Path

from support.tools import missing, require

REPOSITORY = Path(__file__).parents[2]
GUEST = REPOSITORY / "tests" / "rig" / "guest"
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
RIG = Path(os.environ.get("RIG") or _CACHE / "gazelet-rig")


def require_root_folder(name):
    if not (RIG / f"{name}.built").exists():
        missing(f"{name} from .ci/install-rig")
    return RIG / name


def run_in_vm(out, *command, **variables):
    """Returns what the command left in $OUT/results.json, and all that the guest printed."""
    require("qemu-system-x86_64")
    require_root_folder("kernel-amd64")
    done = subprocess.run(
        [REPOSITORY / "tools/rig/vm.sh", *command],
        env=os.environ | {"OUT": str(out)} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    assert (out / "results.json").exists(), done.stdout
    return json.loads((out / "results.json").read_text()), done.stdout
