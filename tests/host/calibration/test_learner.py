from dataclasses import replace
from datetime import date
from itertools import islice
from types import SimpleNamespace

import pytest

import gazelet
from gazelet.calibration import later_days
from gazelet.calibration.learner import IDLE_S, Learner
from gazelet.link.identity import DeviceInfo
from gazelet.pointer.preferences import Preferences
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
def path(fake_tracking, monkeypatch):
    monkeypatch.setattr(DeviceInfo, "simulated_screen", None)  # a simulated person has no preferences
    path = profile_store.path_of("ada")
    profile_store.save(path, SQUASHED, CALIBRATION)
    keep_pictures(path, True)
    return path


def keep_pictures(path, wanted):
    client = SimpleNamespace(info=SimpleNamespace(simulated_screen=None))
    Preferences(client, path).save({"keep_eye_pictures": wanted})


def rest(learner):
    for _ in range(2):
        learner.rest(IDLE_S)
        if learner._worker:
            learner._worker.join()


@pytest.fixture
def use(path, monkeypatch):
    """A day of confirmed looks, and then a rest. Gives the model that is in use after it."""

    def use(day, enabled=True, rounds=1, then=rest):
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
            then(learner)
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
    assert (later_days.load_looks(path, SQUASHED), (home / "corrections").exists()) == ([], False)


def test_unasked_it_keeps_no_picture_and_still_corrects(use, path):
    profile_store.remove_sidecar(path, profile_store.PREFERENCES)
    use(1)
    assert list(path.parent.iterdir()) == [path]
    assert profile_store.correction_path(SQUASHED.model).exists()


def test_a_change_of_mind_erases_the_pictures_and_those_not_yet_saved(use, path):
    use(1)
    assert later_days.load_looks(path, SQUASHED)
    use(2, then=lambda _: keep_pictures(path, False))
    assert not profile_store.sidecar(path, profile_store.LOOKS).exists()


def test_a_failed_save_is_told_once_the_person_is_back_or_at_the_end(use, path):
    profile_store.sidecar(path, profile_store.LOOKS).mkdir()
    problems = []

    def leave_and_return(learner):
        rest(learner)
        problems.append(learner.take_problem())
        learner.rest(0)
        problems.extend(learner.take_problem() for _ in range(2))

    use(1, then=leave_and_return)
    assert ["ada.gazelet.looks is a folder" in problem for problem in problems] == [False, True, False]
    with pytest.raises(gazelet.GazeletError, match="is a folder"):
        use(2, then=lambda _: None)
