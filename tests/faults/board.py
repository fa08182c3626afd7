"""A device with the fake camera, at the end of a cable that a campaign holds."""

from collections.abc import Callable

from gazelet_firmware.device.interfaces import MemoryStore, Store
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.pointer import hid
from support.fakes import Bench


class Mouse:
    """The host's end of the device's mouse."""

    def __init__(self) -> None:
        self.click_count = 0
        self.buttons = 0

    def write(self, interface: int, report: bytes) -> bool:
        self.click_count += bool(report[0] & ~self.buttons)
        self.buttons = report[0]
        return len(report) == hid.REPORT_BYTES


class Board:
    """It is also the host's transport. All that the host reads passes through `tamper`."""

    name = "the board"
    reply_timeout_s = 10.0

    def __init__(self, model: bytes = b"", store: Store | None = None, *, live: bool = True) -> None:
        store = store or MemoryStore()
        if model:
            store.save("model", model)
        self.bench = Bench(store, live)
        self.device = self.bench.device
        self.mouse = Mouse()
        self.device.add(PointerService(self.device, self.mouse.write))
        self.tamper: Callable[[bytes], bytes] = bytes

    def read(self, timeout_s: float) -> bytes:
        self.device.step()
        return self.tamper(self.bench.take())

    def write(self, content: bytes) -> None:
        self.bench.link.inbound += content

    def close(self) -> None:
        pass
