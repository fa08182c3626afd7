"""From calibration samples to a model."""

from array import array
from dataclasses import replace

import numpy as np

from gazelet.training.baselines.strip_paper_fit import prepare_classic
from gazelet.training.dataset import Dataset, build_dataset, require_enough
from gazelet.training.general_fit import prepare_inputs
from gazelet.training.general_landmarks import find_irises
from gazelet.training.network_fit import Inputs, fit_network
from gazelet.training.quantize import quantize, run_floats
from gazelet.training.samples import SampleSet, Training
from gazelet.training.strip_fit import fit_strip
from gazelet.training.summary import conclude, require_following
from gazelet_firmware.formats import parameters
from gazelet_firmware.formats.method_table import METHOD_TABLE
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.quantized_network import INPUT_BITS, VALUE_LIMIT
from gazelet_firmware.tracking.gaze.output_network import GazeNetwork

_INPUT_LIMIT = VALUE_LIMIT / 2**INPUT_BITS
_LATER_DAYS = 1.5  # The general path's error on later days over that in calibration: see the accuracy page.


def _prepare(seen: Dataset, sample_set: SampleSet, eyes: str) -> Inputs:
    method = METHOD_TABLE[sample_set.method]
    if method.baseline:
        return prepare_classic(seen, sample_set)
    seen = find_irises(seen)
    if method.wears_strip:
        return prepare_inputs(fit_strip(seen, sample_set, eyes), sample_set.screen, eyes)
    from gazelet.training.face_fit import fit_face  # compiles the face's kernels

    return prepare_inputs(fit_face(seen, sample_set, eyes), sample_set.screen, eyes)


def train(sample_set: SampleSet, eyes: str = "auto") -> Training:
    method = METHOD_TABLE[sample_set.method]
    if method.baseline and not method.wears_strip:
        from gazelet.training.baselines.face_paper_fit import train_face_classic

        return train_face_classic(sample_set)
    screen = sample_set.screen
    seen = build_dataset(sample_set)
    require_enough(seen, screen)
    inputs = _prepare(seen, sample_set, eyes)
    dataset, params = inputs.dataset, inputs.params

    centre_px, unit_px = np.array(screen.size_px) / 2, max(screen.size_px) / 2
    scaled = np.clip((inputs.values - inputs.means) * inputs.scales, -_INPUT_LIMIT, _INPUT_LIMIT)
    wanted = (dataset.targets - centre_px) / unit_px
    # Augmentation: each frame is moved as another day would move it, so that the network cannot rely on that.
    noise = np.random.default_rng(0).standard_normal(scaled.shape)
    drifts = 0 if inputs.drifts is None else inputs.drifts * inputs.scales * noise
    fitted = fit_network(scaled + drifts, wanted, dataset, inputs.expected, inputs.alphas)
    misses = (fitted.held_out - wanted) * unit_px
    require_following(dataset, misses, "Calibrate again, looking at each target until it moves.")

    params[parameters.INPUT_MEANS : parameters.VERSION_1_SIZE] = np.append(inputs.means, inputs.scales)
    networks = [quantize(fitted.layers, patch_inputs=False), *inputs.networks]
    sizes = screen.size_px, dataset.frame_px
    model = Model(
        sample_set.method, inputs.eyes, *sizes, array("d", params), networks, inputs.surface, inputs.templates
    )
    integers, floats = GazeNetwork(model), centre_px + unit_px * run_floats(fitted.layers, scaled)
    gaps = [integers.gaze(row) for row in inputs.values] - floats
    dropped = {"no eyes found": len(sample_set.samples) - len(seen)} | inputs.dropped_counts
    today = misses if inputs.personal is None else inputs.personal - dataset.targets
    training = conclude(model, sample_set, dataset, inputs.heads, today, gaps, dropped)
    if inputs.templates:
        later_px = _LATER_DAYS * float(np.hypot(*misses.T).mean())
        training = replace(training, later_px=max(later_px, training.held_out_px))
    if not method.has_surface:
        return training
    from gazelet.training.face_fit import without_faces

    return replace(training, samples=without_faces(sample_set.samples, model))
