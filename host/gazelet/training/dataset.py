"""Calibration samples as arrays, grouped by target."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.training.arrays import REGION_XY, Flags, Indices, Reals
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats import eye_state, observation
from gazelet_firmware.formats.model import Model, ModelError
from gazelet_firmware.formats.observation import Observation

FEWEST_TARGETS = 5
FOLDS = 8
_ARRIVAL_S = 0.45  # By then nearly every saccade to a new target has landed.
_JUMP = 0.025  # of the screen's diagonal; a target that moves less is being pursued
_PURSUIT_SPAN = 0.12  # of the diagonal: so much of a moving target's path counts as one target


@dataclass(frozen=True)
class Dataset:
    """One row a frame in which an eye was found."""

    observations: NDArray[np.object_]
    numbers: Reals
    targets: Reals
    groups: Indices  # frames of one target are near copies, so they are held out together
    session_indices: Indices
    jump_px: Reals  # how far the target has just jumped; 0 once the eye has had time to follow
    usable: Flags  # by eye
    eyes: Reals  # the firmware's eye records, as far as the general networks have filled them

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: Flags | Indices) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def spread(self, most: int) -> Indices:
        """At most that many rows, evenly spaced."""
        return np.unique(np.linspace(0, len(self) - 1, min(most, len(self))).astype(np.intp))

    @property
    def folds(self) -> Indices:
        return self.groups % FOLDS

    @property
    def settled(self) -> Flags:
        """Rows on which the eye has had time to arrive, or all of them if most targets were gone by then."""
        settled: Flags = self.jump_px == 0
        covers_most = 2 * len(np.unique(self.groups[settled])) > self.target_count
        return settled if covers_most else np.ones_like(settled)

    @property
    def target_count(self) -> int:
        return len(np.unique(self.groups))

    @property
    def frame_px(self) -> tuple[int, int]:
        return int(self.numbers[0, observation.WIDTH]), int(self.numbers[0, observation.HEIGHT])

    def eye(self, field: int) -> Reals:
        """One of an observation's numbers, for both eyes."""
        return self.numbers[:, observation.EYES + field : observation.HEAD : observation.EYE_SIZE]

    @property
    def lids_mm(self) -> Reals:
        """How far each upper lid is above its pupil."""
        px = np.hypot(self.numbers[:, observation.STEP_X], self.numbers[:, observation.STEP_Y])
        return np.asarray(self.eye(observation.UPPER) / px[:, None])

    @property
    def regions_mm(self) -> Reals:
        return self.eyes[..., REGION_XY]

    def group_medians(self, values: Reals) -> Reals:
        """For each row, the median of its group's settled rows."""
        medians = np.empty_like(values)
        order = np.argsort(self.groups, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(self.groups[order])) + 1):
            settled = rows[self.jump_px[rows] == 0]
            medians[rows] = np.median(values[settled if len(settled) else rows], axis=0)
        return medians


def read_model(packed: bytes) -> Model:
    try:
        return Model.from_bytes(packed)
    except ModelError as error:
        raise GazeletError(f"The profile cannot be used: {error}. Calibrate again.") from error


def read_observation(packed: bytes, method: str) -> Observation:
    try:
        seen = Observation.from_bytes(packed, method)
    except ValueError as error:
        raise GazeletError(f"A stored sample is {error}. Update gazelet, or calibrate again.") from error
    if not np.all(np.abs(seen.numbers) < 1e9):
        raise GazeletError("A stored sample is damaged. Calibrate again.")
    return seen


def build_dataset(sample_set: SampleSet) -> Dataset:
    samples, screen = sample_set.samples, sample_set.screen
    diagonal_px = float(np.hypot(*screen.size_px))
    places: dict[tuple[float, float], int] = {}
    rows = []
    last = anchor = np.full(2, np.inf)
    jumped_s, jump_px, group = 0.0, 0.0, 0
    for sample in samples:
        target = np.array([sample.target_x, sample.target_y])
        moved_px = min(float(np.hypot(*(target - last))), diagonal_px)
        jumped = moved_px > _JUMP * diagonal_px or sample.time_s < jumped_s
        if jumped:
            jumped_s, jump_px = sample.time_s, max(moved_px, 1.0)
        if jumped or np.hypot(*(target - anchor)) > _PURSUIT_SPAN * diagonal_px:
            anchor, group = target, places.setdefault((sample.target_x, sample.target_y), len(places))
        last = target
        if sample.observation:
            early = sample.time_s - jumped_s < _ARRIVAL_S
            found = read_observation(sample.observation, sample_set.method)
            rows.append((found, target, group, sample.sitting, jump_px * early))
    if not rows:
        raise GazeletError(
            f"No eyes were found in any of the {len(samples)} frames with a target. Check that the face is "
            "lit and in view, and that the strip is worn or --method face is chosen. "
            "`gazelet view` shows the picture."
        )
    seen, targets, groups, session_indices, jumps = map(np.array, zip(*rows, strict=True))
    numbers = np.array([each.numbers for each in seen])
    cameras = Counter(map(tuple, numbers[:, [observation.WIDTH, observation.HEIGHT]].astype(int).tolist()))
    if len(cameras) > 1:
        sizes = " and ".join(f"{width} x {height}" for width, height in cameras)
        raise GazeletError(f"The samples come from different cameras: {sizes} px. Train on one camera's.")
    usable = np.array([[each.has_eye(0), each.has_eye(1)] for each in seen])
    sessions = np.unique_inverse(session_indices).inverse_indices
    eyes = np.zeros((*usable.shape, eye_state.SIZE))
    dataset = Dataset(seen, numbers, targets, groups, sessions, jumps, usable, eyes)
    # Pictures picked one to a target show no arrival to wait for.
    return replace(dataset, jump_px=np.where(dataset.settled, 0.0, jumps))


def require_enough(dataset: Dataset, screen: Screen) -> None:
    if dataset.target_count < FEWEST_TARGETS:
        raise GazeletError(
            f"Too few targets: the eyes were seen on {dataset.target_count}, and training needs at least "
            f"{FEWEST_TARGETS}. Calibrate again, and keep the face in view to the end."
        )
    shares = dataset.targets / screen.size_px
    if np.linalg.eigvalsh(np.cov(shares.T))[0] < 0.04**2:
        raise GazeletError("The targets lie along one line or in one spot. Spread them over the screen.")
