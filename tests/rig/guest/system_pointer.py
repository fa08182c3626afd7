"""Makes the webcam's pointer in the guest's kernel, and reads it back as a desktop would."""

import json
import os
from pathlib import Path

from gazelet.pointer import uinput_backend as uinput
from gazelet.pointer.real_mouse import MouseDevices
from gazelet.records.monitor import Monitor
from gazelet.screen import Screen
from gazelet_firmware.pointer.mouse import Mouse, click_states

screen = Screen(1000, 1000)
monitor = Monitor("right", (1000, 0, 1000, 1000), (1000, 0, 1000, 1000), (0, 0, 2000, 1000), screen)
ours = uinput.UinputBackend(screen, monitor)
(folder,) = (
    name.parent for name in Path("/sys/class/input").glob("input*/name") if "gazelet" in name.read_text()
)
node = os.open(f"/dev/input/{next(folder.glob('event*')).name}", os.O_RDONLY | os.O_NONBLOCK)
uinput.NAME = b"Another maker's tablet"
other, devices = uinput.UinputBackend(screen, monitor), MouseDevices()
devices.moved()

ours.send([*click_states("right", 500, 250), Mouse(500, 250, 0, -2), Mouse(500, 250)])
found = {
    "handlers": " ".join(path.name for path in folder.iterdir()),
    "events": [event[2:] for event in uinput.INPUT_EVENT.iter_unpack(os.read(node, 4096)) if event[2]],
    "own_noticed": devices.moved(),
}
other.send([Mouse(5, 5)])
found["other_noticed"] = devices.moved()
other.close()
found["unplugged_noticed"] = devices.moved()
(Path(os.environ["OUT"]) / "results.json").write_text(json.dumps(found))
