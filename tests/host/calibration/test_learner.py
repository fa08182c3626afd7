from dataclasses import replace
from datetime import date
from itertools import islice
from types import SimpleNamespace

import pytest

import gazelet
from gazelet.calibration import later_days
from gazelet.calibration.learner import IDLE_S, Learner
from gazelet.records.looks import Look
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples
from gazelet.training.samples import Training, TrainingSample
from support.fake_training import profile_for
from support.fakes import FakeCamera, FakeModel, model_for

PLACES = [(x / 10, y / 10) for x in (1, 3, 5, 7, 9) for y in (2, 5, 8)]
SQUASHED = profile_for(screen=(600, 480))  # its gaze falls short, which no offset mends
CALIBRATION = (TrainingSample(0, 1, 1, b"ab"),)


@pytest.fixture
def path(fake_tracking):
    path = profile_store.path_of("ada")
    profile_store.save(path, SQUASHED, CALIBRATION)
    return path


@pytest.fixture
def use(path, monkeypatch):
    """A day of confirmed looks, and then a rest. Gives the model that is in use after it."""

    def use(day, enabled=True, rounds=1):
        monkeypatch.setattr(
            "gazelet.calibration.learner.date", SimpleNamespace(today=lambda: date(2030, 1, day))
        )
        with gazelet.connect(FakeCamera(live=False), profile=path) as client:
            learner = Learner(client, path, enabled)
            client.stream(observations=learner.wants_observations)
            for x, y in PLACES * rounds:
                client.show_target(x, y)
                learner.note(islice(client.captures(), 15))
                learner.confirm([Look(640 * x, 480 * y, client.now_s())])
            for _ in range(2):
                learner.rest(IDLE_S)
                if learner._worker:
                    learner._worker.join()
            learner.close()
            return client.profile.model

    return use


def train_to(monkeypatch, model):
    sample_sets = []

    def train(sample_set, eyes):
        sample_sets.append(sample_set)
        return Training(model, 0, {}, 0, 0, 0, (), ())

    monkeypatch.setattr("support.fake_training.train", train)
    return sample_sets


def test_a_model_from_earlier_days_is_adopted_once_it_wins_on_a_day_that_it_never_saw(use, path, monkeypatch):
    sample_sets = train_to(monkeypatch, model_for())
    assert (use(1), sample_sets) == (SQUASHED.model, [])
    assert use(2) == load_profile(path).model == model_for()
    (sample_set,) = sample_sets
    assert {sample.sitting for sample in sample_set.samples} == {0, 1}
    assert load_samples(path) == CALIBRATION
    assert load_profile(profile_store.sidecar(path, profile_store.PREVIOUS)).model == SQUASHED.model


@pytest.mark.parametrize("model", [model_for(screen=(560, 480)), model_for(screen=(600, 480), shift=(20, 0))])
def test_one_that_is_worse_or_only_shifted_is_not(use, path, monkeypatch, model):
    sample_sets = train_to(monkeypatch, model)
    assert [use(day) for day in (1, 2)] == [load_profile(path).model] * 2 == [SQUASHED.model] * 2
    assert len(sample_sets) == 1


def test_the_store_is_capped_and_goes_with_its_calibration(use, path, monkeypatch):
    train_to(monkeypatch, SQUASHED.model)
    for day in range(1, 11):
        use(day, rounds=2)
    looks = later_days.load_looks(path, SQUASHED)
    assert len(looks) == later_days.DAYS_KEPT * later_days.LOOKS_A_DAY
    assert FakeModel(model_for()).gaze(looks[0][-1].observation) == pytest.approx(
        (looks[0][0].target_x, looks[0][0].target_y)
    )
    assert later_days.load_looks(path, replace(SQUASHED, created="later")) == []
    profile_store.delete("ada")
    assert not list(path.parent.iterdir())


def test_switched_off_it_learns_and_stores_nothing(use, path, home):
    use(1, enabled=False)
    assert (list(path.parent.iterdir()), (home / "corrections").exists()) == ([path], False)
