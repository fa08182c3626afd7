"""Running the firmware's general networks on calibration samples, and making each eye's template."""

from dataclasses import replace

import cv2
import numpy as np

from gazelet.errors import GazeletError
from gazelet.training.arrays import IRIS_XY, REGION_XY, Reals
from gazelet.training.dataset import Dataset
from gazelet_firmware.formats import eye_state, head_pose
from gazelet_firmware.formats.eye_networks import TEMPLATE_COLUMNS, TEMPLATE_ROWS
from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM
from gazelet_firmware.tracking.eyes.general_networks import GeneralNetworks
from gazelet_firmware.tracking.gaze.general_path import is_open

# So many frames of the most usual gaze and pose are averaged: more would blur the lids, fewer keep noise.
_TEMPLATE_FRAMES = 40
_USUAL_IRIS_MM, _USUAL_TURN = 2.0, 0.12


def find_irises(dataset: Dataset) -> Dataset:
    """With each eye's iris and lids measured. An eye whose iris does not show is not usable."""
    networks, eyes = GeneralNetworks(), dataset.eyes.copy()
    for row, side in np.argwhere(dataset.usable).tolist():
        networks.find_iris(dataset.observations[row].crops[side], eyes[row, side], 0)
    usable = dataset.usable & [[is_open(eye, 0) for eye in pair] for pair in eyes]
    if not usable.any():
        raise GazeletError("No open eye shows in the samples. Light the face, and calibrate again.")
    return replace(dataset, eyes=eyes, usable=usable)


def make_templates(dataset: Dataset, regions_mm: Reals, heads: Reals) -> bytes:
    """Each eye's mean picture around its region, as a right eye. One that never showed gets the other's."""
    templates = {}
    for side in np.flatnonzero(dataset.usable.any(axis=0)).tolist():
        usable, sessions = dataset.usable[:, side], dataset.session_indices
        rows = np.flatnonzero(usable & (sessions == sessions[usable].max()))
        eyes, centres = dataset.eyes[rows, side], regions_mm[rows, side]
        turns = heads[rows, head_pose.YAW : head_pose.PITCH + 1]
        features = np.hstack([(eyes[:, IRIS_XY] - centres) / _USUAL_IRIS_MM, turns / _USUAL_TURN])
        features = np.column_stack([features, eyes[:, eye_state.UPPER_LID] / _USUAL_IRIS_MM])
        distances = np.linalg.norm(features - np.median(features, axis=0), axis=1)
        nearest = np.argsort(distances)[:_TEMPLATE_FRAMES]
        pictures = [
            cv2.getRectSubPix(
                np.reshape(dataset.observations[row].crops[side], (CROP_ROWS, CROP_COLUMNS)),
                (TEMPLATE_COLUMNS, TEMPLATE_ROWS),
                ((CROP_COLUMNS - 1) / 2 + x, (CROP_ROWS - 1) / 2 + y),
            )
            for row, (x, y) in zip(rows[nearest], (centres[nearest] / CROP_STEP_MM).tolist(), strict=True)
        ]
        templates[side] = np.rint(np.mean(pictures, axis=0)).astype(np.uint8)[:, :: 2 * side - 1].tobytes()
    return b"".join(templates.get(side) or templates[1 - side] for side in (0, 1))


def find_regions(dataset: Dataset, guesses_mm: Reals, templates: bytes) -> Dataset:
    """With each usable eye registered to its template."""
    networks, eyes = GeneralNetworks(templates), dataset.eyes.copy()
    eyes[..., REGION_XY] = guesses_mm
    for row, side in np.argwhere(dataset.usable).tolist():
        networks.find_region(dataset.observations[row].crops[side], side, eyes[row, side], 0)
    return replace(dataset, eyes=eyes)
