"""The tour of `gazelet demo --window` on the fake tracker, in seconds instead of minutes."""

import sys

from gazelet import connect
from gazelet.ui.desktop import monitors
from gazelet.ui.tour import show_tour
from gazelet_firmware.device import trackers
from support import fake_training, fakes

if __name__ == "__main__":
    trackers.build_tracker = fakes.build_tracker
    sys.modules["gazelet.training.train"] = fake_training
    with connect(fakes.FakeCamera(live=False), method="strip") as client:
        evaluation, typed = show_tour(client, monitors()[0], "quick", head_movement=False)
    print(evaluation.verdict, typed)
