"""The strip paper's twelve inputs: their scaling, and the ranges in which they give gaze."""

import numpy as np

from gazelet.training.arrays import Reals
from gazelet.training.dataset import Dataset, require_enough
from gazelet.training.network_fit import Inputs
from gazelet.training.outliers import drop_off_target
from gazelet.training.ridge import Ridge
from gazelet.training.samples import SampleSet
from gazelet.training.strip_fit import StripModel
from gazelet_firmware.formats.parameters import INPUT_HIGHS, INPUT_LOWS, INPUTS, LIMITED_INPUTS, REMEASURED
from gazelet_firmware.tracking.baselines import strip_paper, strip_paper_version_1
from gazelet_firmware.tracking.baselines.strip_paper import SCALE

_LEAST_SPREAD_PX = 1.5
_LID_DRIFT_MM = 1.5
_ALPHAS = (1e-4, 1e-3, 1e-2, 0.1)
# Of an input's range in training, added on each side. The gaze stays linear in the distance for longer.
_WIDENING = np.where(np.arange(LIMITED_INPUTS) == SCALE, 1.5, 0.5)


def _units(scale: float, place_mm: float, ratio: float, pupil_mm: float, lid_mm: float) -> Reals:
    """An amount of each input, at a scale in mm a pixel. The ratio serves for the distance and the roll."""
    eye = scale * np.array([pupil_mm, pupil_mm, lid_mm, lid_mm])
    return np.concatenate([[place_mm, place_mm, ratio * scale, ratio], eye, eye, eye[:2]])


def _limits(values: Reals) -> tuple[Reals, Reals]:
    low, high = np.percentile(values, [1, 99], axis=0)
    margin = np.maximum(_WIDENING * (high - low), _units(float(np.median(values[:, SCALE])), 15, 0.08, 1, 3))
    return low - margin, high + margin


def prepare_classic(dataset: Dataset, sample_set: SampleSet) -> Inputs:
    """Observations of two versions do not mix, so the later ones are used."""
    versions = np.array([each.version for each in dataset.observations])
    remeasured, current = versions.max() > 1, versions == versions.max()
    dataset = dataset.take(current)
    require_enough(dataset, sample_set.screen)
    limited = np.zeros((len(dataset), LIMITED_INPUTS))
    for numbers, out in zip(dataset.numbers, limited, strict=True):
        (strip_paper if remeasured else strip_paper_version_1).classic_inputs(numbers, out)
    values = limited[:, :INPUTS]
    least = _units(values[:, SCALE].mean(), 3, 0.02, 0.8, 3)[:INPUTS] if remeasured else _LEAST_SPREAD_PX
    means, scales = values.mean(axis=0), 1 / np.maximum(1.5 * values.std(axis=0), least)
    scaled = (values - means) * scales
    settled = dataset.settled
    line = Ridge(scaled[settled], dataset.targets[settled], dataset.folds[settled]).solve(1e-2)
    kept, dropped = drop_off_target(dataset, scaled @ line.weights + line.biases, sample_set.screen)
    dataset = dataset.take(kept)
    require_enough(dataset, sample_set.screen)
    model = StripModel(dataset, sample_set)  # unfitted: only for saying which head poses are missing
    if remeasured:
        model.params[INPUT_LOWS:INPUT_HIGHS], model.params[INPUT_HIGHS:REMEASURED] = _limits(limited[kept])
        model.params[REMEASURED] = 1
    dropped["measured by an earlier release"] = int(np.sum(~current))
    expected = np.zeros((INPUTS, 2))
    # In a noisy picture a lid can be missed by millimetres, so the network must not lean on them.
    drifts = _units(means[SCALE], 0, 0, 0, _LID_DRIFT_MM)[:INPUTS] if remeasured else None
    scaling, heads = (values[kept], means, scales), model.heads(dataset)
    return Inputs(dataset, dropped, *scaling, expected, _ALPHAS, model.params, heads, drifts=drifts)
