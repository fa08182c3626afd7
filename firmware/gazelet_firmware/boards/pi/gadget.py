"""Makes the Pi a USB serial port and two mice, through configfs. Runs as root: `gadget up` or `gadget down`.

The gadget lives only as long as the firmware does, so a crash unplugs the mouse and no button stays held.
"""

import sys
from pathlib import Path

from ...pointer import hid
from ...protocol.messages import USB_PRODUCT_NAME
from . import card_settings, paths

# Windows caches descriptors by this number: raise it whenever they change.
DESCRIPTOR_VERSION = 0x0100


class Gadget:
    def __init__(self, sysfs: Path = Path("/sys")) -> None:
        self._sysfs = sysfs
        self._folder = sysfs / "kernel/config/usb_gadget/gazelet"

    def up(self, vendor_id: int, product_id: int) -> None:
        controllers = sorted(self._sysfs.glob("class/udc/*"))
        if not controllers:
            raise OSError("No USB device controller. config.txt needs dtoverlay=dwc2,dr_mode=peripheral.")
        self.down()
        attributes: dict[str, int | str | bytes] = {
            "idVendor": vendor_id,
            "idProduct": product_id,
            "bcdDevice": DESCRIPTOR_VERSION,
            # Miscellaneous, with interface associations: without it Windows finds no serial port.
            "bDeviceClass": 0xEF,
            "bDeviceSubClass": 0x02,
            "bDeviceProtocol": 0x01,
            "strings/0x409/manufacturer": USB_PRODUCT_NAME,
            "strings/0x409/product": USB_PRODUCT_NAME,
            "strings/0x409/serialnumber": self._serial_number(),
            "configs/c.1/MaxPower": 500,
        }
        mice = [f"hid.{interface}" for interface in (hid.ABSOLUTE, hid.RELATIVE)]
        for interface, name in enumerate(mice):
            attributes[f"functions/{name}/report_desc"] = hid.descriptor(interface)
            attributes[f"functions/{name}/report_length"] = hid.REPORT_BYTES
            attributes[f"functions/{name}/no_out_endpoint"] = 1
        for name, value in attributes.items():
            path = self._folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(value if isinstance(value, bytes) else str(value).encode())
        (self._folder / "functions/acm.0").mkdir()
        for name in ["acm.0", *mice]:
            (self._folder / "configs/c.1" / name).symlink_to(self._folder / "functions" / name)
        (self._folder / "UDC").write_text(controllers[0].name)

    def down(self) -> None:
        """Harmless when there is no gadget, or half of one."""
        if not self._folder.exists():
            return
        if (self._folder / "UDC").read_text().strip():
            (self._folder / "UDC").write_text("\n")
        for link in self._folder.glob("configs/*/*.[0-9]"):
            link.unlink()
        for pattern in ("configs/*", "functions/*", "strings/*"):
            for folder in self._folder.glob(pattern):
                folder.rmdir()
        self._folder.rmdir()

    def _serial_number(self) -> str:
        board = self._sysfs / "firmware/devicetree/base/serial-number"
        return board.read_text().strip("\0\n") if board.exists() else "0"


def main(action: str) -> None:
    if action == "down":
        Gadget().down()
        return
    try:
        values = card_settings.read(paths.CARD_SETTINGS)
    except ValueError:
        values = {}  # the firmware logs the cause
    Gadget().up(*card_settings.usb_ids(values))


if __name__ == "__main__":
    main(sys.argv[1])
