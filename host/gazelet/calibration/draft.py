"""A calibration that was stopped part way, kept beside its profile until it is resumed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gazelet.calibration.plans import PLAN_NAMES, Plan, calibration_plan
from gazelet.errors import GazeletError
from gazelet.files.json_document import Document
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, load_profile, load_samples, save_profile
from gazelet.training.samples import SampleSet

NO_MODEL = b"unfinished"


@dataclass(frozen=True)
class Draft:
    sample_set: SampleSet
    eyes: str
    plan_name: str
    head_movement: bool
    monitor: str = ""
    done_count: int = 0  # of the plan's targets

    @property
    def remaining(self) -> Plan:
        plan = calibration_plan(self.plan_name, head_movement=self.head_movement)
        return replace(plan, steps=plan.steps[self.done_count :])


def save_draft(path: Path, draft: Draft) -> None:
    """`path` is the profile's, which is not touched."""
    learned = draft.sample_set
    notes = {
        "plan": draft.plan_name,
        "head_movement": draft.head_movement,
        "monitor": draft.monitor,
        "done_count": draft.done_count,
    }
    model = learned.model or NO_MODEL
    profile = Profile(learned.method, learned.screen, model, draft.eyes, learned.distance_mm, notes=notes)
    profile_store.create_home(path)
    save_profile(profile_store.sidecar(path, profile_store.UNFINISHED), profile, learned.samples)


def load_draft(path: Path) -> Draft:
    file = profile_store.sidecar(path, profile_store.UNFINISHED)
    if not file.is_file():
        raise GazeletError(f"No calibration of {path.stem} was left unfinished. Leave out --resume.")
    profile = load_profile(file)
    notes = Document(profile.notes, str(file))
    model = b"" if profile.model == NO_MODEL else profile.model
    return Draft(
        SampleSet(profile.method, profile.screen, load_samples(file), profile.distance_mm, model),
        profile.eyes,
        notes.choice("plan", PLAN_NAMES),
        profile.head_movement,
        profile.monitor,
        int(notes.positive("done_count") or 0),
    )


def drafted_count(path: Path) -> int:
    """How many targets the stored draft has."""
    with suppress(GazeletError):
        return load_draft(path).done_count
    return 0


def discard_draft(path: Path) -> None:
    profile_store.sidecar(path, profile_store.UNFINISHED).unlink(missing_ok=True)
