"""What `gazelet doctor` asks a Pi about itself."""

import os
from pathlib import Path
from typing import Any


def board_facts(state: Path, root: Path = Path("/")) -> dict[str, Any]:
    """A fact that the board does not offer is None."""

    def read(pattern: str) -> str:
        return next((path.read_text().strip("\0\n") for path in root.glob(pattern)), "")

    temperature = read("sys/class/thermal/thermal_zone0/temp")
    low_voltage = read("sys/class/hwmon/*/in0_lcrit_alarm")
    resident_pages = int(read("proc/self/statm").split()[1])
    mounts = [line.split()[1:3] for line in read("proc/self/mounts").splitlines()]
    return {
        "board": read("sys/firmware/devicetree/base/model") or os.uname().machine,
        "temperature_c": int(temperature) / 1000 if temperature else None,
        "low_voltage": low_voltage == "1" if low_voltage else None,
        "memory_mb": round(resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6),
        "storage_kept": state.is_mount(),
        "root_protected": ["/", "overlay"] in mounts,
    }
