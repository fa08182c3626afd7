"""A gaze log, a recording or a video, for `serve` to play over and over."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count, cycle, islice
from pathlib import Path

from gazelet.calibration.learning import replayed
from gazelet.calibration.playback import play
from gazelet.cli.gaze_screen import gaze_screen
from gazelet.cli.log_options import open_log
from gazelet.cli.options import choose_screen
from gazelet.client.client import connect
from gazelet.client.player import Player
from gazelet.errors import GazeletError
from gazelet.storage import profile_store
from gazelet.storage.log_reader import NUMBERS
from gazelet.storage.profile import load_profile, require_same_method, require_same_screen
from gazelet.storage.recording import is_recording, read_recording
from gazelet.training.samples import TargetSample

LOG_SUFFIXES = (".csv", ".tsv", ".txt")


@contextmanager
def open_player(
    path: Path, profile: str | None, method: str | None, screen: str | None, screen_mm: str | None
) -> Iterator[Player]:
    if path.suffix.lower() in LOG_SUFFIXES and not is_recording(path):
        if profile or method:
            raise GazeletError(f"{path} holds gaze already. Leave out --profile and --method.")
        log = open_log(path, screen, screen_mm, None, NUMBERS)
        # `cycle` would keep every sample, at four times the size of the log's columns.
        yield Player(path.name, log.screen, (sample for _ in count() for sample in log.samples()))
    elif is_recording(path) and (recording := read_recording(path)).method:
        loaded = load_profile(profile_store.locate(profile))
        require_same_method(loaded.method, method)
        chosen = choose_screen(screen, screen_mm, loaded.screen)
        require_same_screen(loaded.screen, chosen, "--screen")
        frames = replayed(loaded, [TargetSample(0, 0, 0, 0, *capture) for capture in play(recording, loaded)])
        yield Player(path.name, chosen, cycle(each.sample for each in frames))
    else:
        with connect(path, profile=profile) as client:
            client.require_gaze(method)
            samples = client.samples()
            first = list(islice(samples, 1))  # it waits for the compiler, which clients should not have to
            yield Player(path.name, gaze_screen(client, screen, screen_mm), cycle(chain(first, samples)))
