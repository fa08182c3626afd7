"""Days of pointing by eye alone, with all that a day does to a calibration.

The device loop, the protocol, the correction, the pointer and the way back are the product's.
"""

import json
import math
import random
import sys

import gazelet
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile
from support import error_model
from support.eye_user import EyeUser

from .campaign import Campaign

FULL_COUNT = 200
MISHAPS = ("slip", "repositioning", "light", "tired lids", "unplug", "restart")
DAYS_EACH, EVENTS_A_DAY, HITS_AN_EVENT = 10, 4, 5
NIGHT_S, LONGEST_S, LEAST_HIT_SHARE = 36_000, 60, 0.98
SOUND_MODEL = json.dumps([[(1, 0, 0), (0, 1, 0)], 0, 0]).encode()


class Life:
    """One person's days, from a sound calibration."""

    def __init__(self, campaign: Campaign, moves_head: bool) -> None:
        seed = campaign.chance.randrange(10**9)
        self._campaign, self._chance = campaign, random.Random(seed)
        self._body, self._path = error_model.Body(self._chance, moves_head), profile_store.path_of(str(seed))
        profile = Profile("strip", error_model.SCREEN, SOUND_MODEL, notes={"head_movement": moves_head})
        profile_store.save(self._path, profile, ())
        self.user = self._start(paused=False)

    def live_a_day(self) -> None:
        self._body.time_s, self._body.lids = self._body.time_s + NIGHT_S, "open"
        self._restart()
        for event in ("repositioning", *self._chance.choices((*MISHAPS, "pause"), k=EVENTS_A_DAY)):
            self._befall(event)
            self._campaign.counts["events"] += 1
            for _ in range(HITS_AN_EVENT):
                self._hit(event)

    def _start(self, paused: bool) -> EyeUser:
        client = gazelet.connect(self._body, profile=self._path)
        return EyeUser(client, self._body, self._path, self._chance.random(), paused)

    def _restart(self) -> None:
        self.user.client.close()
        self.user = self._start(self.user.controller.pointer.paused)

    def _befall(self, event: str) -> None:
        if event == "pause":  # and something else happens meanwhile
            self.user.pause()
            event = self._chance.choice(MISHAPS)
        if event in ("unplug", "restart"):
            self._body.time_s += self._chance.uniform(5, 60)
            self.user.controller.interrupt()
            if event == "restart":
                self._restart()
            self.user.client.read()  # the wait for a hit starts with the first frame
        error_model.befall(self._body, event)

    def _hit(self, event: str) -> None:
        user, counts = self.user, self._campaign.counts
        taken_s = user.hit_a_button()
        self._campaign.require(
            taken_s <= LONGEST_S, "no hit within 60 s", (event, round(taken_s), user.endings)
        )
        counts["s at most until a hit"] = max(counts["s at most until a hit"], math.ceil(taken_s))
        counts.update({"zoomed clicks": len(user.clicks), "hits": sum(user.clicks)})
        counts.update(f"ended with: {ending}" for ending in user.endings)
        user.clicks, user.endings = [], []


def run(campaign: Campaign, count: int) -> None:
    campaign.patch.setattr("gazelet_firmware.device.trackers.build_tracker", error_model.Tracker)
    campaign.patch.setattr("os.fsync", lambda _: None)
    for name in ("train", "replay"):
        campaign.patch.setitem(sys.modules, f"gazelet.training.{name}", error_model)
    person_count = 2 * math.ceil(count / DAYS_EACH / 2)
    for person in range(person_count):
        life = Life(campaign, moves_head=bool(person % 2))
        for _ in range(count // person_count):
            life.live_a_day()
        life.user.client.close()
    hit_share = campaign.counts["hits"] / campaign.counts["zoomed clicks"]
    campaign.require(hit_share >= LEAST_HIT_SHARE, "under 98% of zoomed clicks hit", hit_share)
