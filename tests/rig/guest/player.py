"""Plays a film from support/film.py, on any interpreter. As a program, it prints the gaze in each frame."""

import json
import sys

WIDTH, HEIGHT = 640, 480


class Player:
    def __init__(self, folder):
        with open(folder + "/film.json") as file:
            index = json.load(file)
        self.places, self.takes = index["places"], index["takes"]
        self._film = open(folder + "/film.bin", "rb")  # noqa: SIM115  (open for the program's life)
        self._pixels = bytearray(WIDTH * HEIGHT)
        self._place = self._count = 0

    def look_at(self, x, y):
        distances = [(x - across) ** 2 + (y - down) ** 2 for across, down in self.places]
        self._place = distances.index(min(distances))

    def next_pixels(self):
        self._count += 1
        self._film.seek((self._place * self.takes + self._count % self.takes) * len(self._pixels))
        self._film.readinto(self._pixels)
        return self._pixels


def replay(folder):
    from gazelet_firmware.formats.model import Model
    from gazelet_firmware.imaging.frame import Frame
    from gazelet_firmware.tracking.tracker import Tracker

    with open(folder + "/model.bin", "rb") as file:
        model = Model.from_bytes(file.read())
    tracker, player, rows = Tracker(model.method, model), Player(folder), []
    for place in player.places:
        player.look_at(*place)
        for _ in range(player.takes):
            reading = tracker.process(Frame(player.next_pixels(), WIDTH, HEIGHT, WIDTH, len(rows) * 33333333))
            rows.append(
                [reading.state]
                + ([] if reading.state else [reading.raw_x, reading.raw_y, reading.x, reading.y])
            )
    return rows


if __name__ == "__main__":
    print(json.dumps(replay(sys.argv[1])))
