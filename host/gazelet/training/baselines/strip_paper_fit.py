"""The strip paper's twelve inputs, which have nothing to fit."""

import numpy as np

from gazelet.training.dataset import Dataset, require_enough
from gazelet.training.network_fit import Inputs
from gazelet.training.outliers import drop_off_target
from gazelet.training.ridge import Ridge
from gazelet.training.samples import SampleSet
from gazelet.training.strip_fit import StripModel
from gazelet_firmware.formats.parameters import INPUTS
from gazelet_firmware.tracking.baselines.strip_paper import classic_inputs

_LEAST_SPREAD_PX = 1.5
_ALPHAS = (1e-3, 1e-2, 0.1)


def prepare_classic(dataset: Dataset, sample_set: SampleSet) -> Inputs:
    values = np.empty((len(dataset), INPUTS))
    for numbers, out in zip(dataset.numbers, values, strict=True):
        classic_inputs(numbers, out)
    means, scales = values.mean(axis=0), 1 / np.maximum(1.5 * values.std(axis=0), _LEAST_SPREAD_PX)
    scaled = (values - means) * scales
    settled = dataset.settled
    line = Ridge(scaled[settled], dataset.targets[settled], dataset.folds[settled]).solve(_ALPHAS[1])
    kept, dropped = drop_off_target(dataset, scaled @ line.weights + line.biases, sample_set.screen)
    dataset = dataset.take(kept)
    require_enough(dataset, sample_set.screen)
    model = StripModel(dataset, sample_set)  # unfitted: only for saying which head poses are missing
    expected = np.zeros((INPUTS, 2))
    return Inputs(
        dataset, dropped, values[kept], means, scales, expected, _ALPHAS, model.params, model.heads(dataset)
    )
