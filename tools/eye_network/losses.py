"""Each network's batches and loss: a Laplace likelihood with a learned scale (Kendall and Gal 2017).

A calibration absorbs what is constant for one person, so that part of the error is first taken out.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from gazelet_firmware.formats import eye_networks as net
from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM
from tools.eye_network import examples
from tools.eye_network.examples import EXPOSURES, TEMPLATES, VIEWS

_GROUP = 4  # views of one person
_IRIS, _ANCHOR, _HEAD, _LIDS = (
    slice(at, at + 2) for at in (examples.IRIS, examples.ANCHOR, examples.HEAD, examples.UPPER)
)
_SHUT_MM = 2.5


class People(NamedTuple):
    """By person, view and exposure."""

    crops: Tensor
    labels: Tensor

    def take(self, people: Tensor, views: Tensor) -> tuple[Tensor, Tensor]:
        exposures = torch.randint(EXPOSURES, people.shape)
        return self.crops[people, views, exposures], self.labels[people, views, exposures]


def _window(crops: Tensor, centres_mm: Tensor, columns: int, rows: int) -> tuple[Tensor, Tensor]:
    """Standardised as in the firmware, under one more slope of light; and its centre, at a whole pixel."""
    centres = torch.round(centres_mm / CROP_STEP_MM).long()
    x = (centres[:, :1] + (CROP_COLUMNS - columns) // 2 + torch.arange(columns)).clamp(0, CROP_COLUMNS - 1)
    y = (centres[:, 1:] + (CROP_ROWS - rows) // 2 + torch.arange(rows)).clamp(0, CROP_ROWS - 1)
    lines = crops[torch.arange(len(crops))[:, None], y]
    pixels = lines.gather(2, x[:, None].expand(-1, rows, -1)).float()
    pixels += torch.randn(len(crops), 1, 1) * 0.15 * torch.arange(columns)
    pixels -= pixels.mean((1, 2), keepdim=True)
    pixels *= torch.rsqrt(pixels.square().mean((1, 2), keepdim=True) + 4)
    return pixels.clamp_(-4, 4), centres * CROP_STEP_MM


def _laplace(errors: Tensor, log_scales: Tensor) -> Tensor:
    """Weighted so that hard examples are not given up on (Seitzer et al. 2022)."""
    weights = (torch.exp(log_scales.detach()) / 0.2).sqrt().clamp(max=2)
    return weights * (torch.sqrt(errors.square() + 4e-4) * torch.exp(-log_scales) + log_scales)


def _without(
    errors: Tensor, cause: Tensor, weights: Tensor, prior_mm: float, over: tuple[int, ...]
) -> Tensor:
    """Less the ridge regression on `cause` within each person's group of views."""
    grouped, cause, weights = (each.detach().view(-1, _GROUP, 2) for each in (errors, cause, weights))
    slope = (weights * cause * grouped).sum(over, keepdim=True)
    slope /= (weights * cause.square()).sum(over, keepdim=True) + prior_mm**-2
    return errors - (slope * cause).view(-1, 2)


def _groups(people: People, count: int, choices: int) -> tuple[Tensor, Tensor]:
    groups = count // _GROUP
    chosen = torch.randint(len(people.crops), (groups,)).repeat_interleave(_GROUP)
    return chosen, torch.rand(groups, choices).argsort()[:, :_GROUP].flatten()


def iris_loss(network: nn.Module, people: People, count: int) -> tuple[Tensor, Tensor]:
    """And the mean errors in x and y."""
    crops, labels = people.take(*_groups(people, count, VIEWS))
    far = (torch.rand(count, 1) < 0.04) * torch.randn(count, 2).sign() * (1 + 8 * torch.rand(count, 2))
    pixels, centres = _window(crops, far + 0.25 * torch.randn(count, 2), net.IRIS_COLUMNS, net.IRIS_ROWS)
    irises, lids = labels[:, _IRIS] - centres, labels[:, _LIDS]
    mirrored = torch.rand(count) < 0.5
    irises[mirrored, 0] *= -1
    outputs = network(torch.where(mirrored[:, None, None], pixels.flip(-1), pixels)[:, None])
    visible = labels[:, examples.VISIBLE] * (irises.norm(dim=1) < 5)
    counts = (visible > 0.5).float()[:, None]
    log_scales = outputs[:, net.IRIS_LOG_ERROR, None].expand(-1, 2)
    errors = outputs[:, : net.IRIS_Y + 1] - irises
    errors = _without(errors, torch.ones(count, 2), counts * torch.exp(-2 * log_scales) / 2, 0.1, (1,))
    lid_errors = outputs[:, net.UPPER_LID : net.LOWER_LID + 1] - lids
    lid_changes = _without(lid_errors, torch.ones(count, 2), counts.expand(-1, 2), 0.7, (1,))
    loss = (counts * (_laplace(errors, log_scales) + lid_changes.abs())).sum(1)
    loss += 0.4 * lid_errors.sum(1).abs() * (lids.sum(1) < _SHUT_MM)
    return loss.mean() + cross_entropy(outputs[:, net.VISIBLE], visible), (counts * errors.abs()).sum(
        0
    ) / counts.sum()


def anchor_loss(network: nn.Module, people: People, count: int) -> tuple[Tensor, Tensor]:
    """And the mean errors in x and y."""
    size = net.TEMPLATE_COLUMNS, net.TEMPLATE_ROWS
    chosen, views = _groups(people, count, VIEWS - 1)
    template_views = torch.randint(TEMPLATES, (count // _GROUP,))
    crops, labels = people.take(chosen, views + (views >= template_views.repeat_interleave(_GROUP)))
    templates, usual = people.take(chosen[::_GROUP], template_views)
    templates, centres = _window(templates, usual[:, _ANCHOR] + 0.7 * torch.randn(len(usual), 2), *size)
    templates, usual, centres = (each.repeat_interleave(_GROUP, 0) for each in (templates, usual, centres))
    stranger = torch.rand(count) < 0.05
    templates = torch.where(stranger[:, None, None], templates.roll(_GROUP, 0), templates)
    wanted = labels[:, _ANCHOR] - usual[:, _ANCHOR] + centres
    start = wanted + torch.randn(count, 2) * torch.where(torch.rand(count, 1) < 0.8, 0.6, 2.0)
    pixels, centres = _window(crops, start, *size)
    outputs = network(torch.stack([pixels, templates], 1))
    match = ~stranger & ((labels[:, examples.VISIBLE] > 0.5) | (labels[:, _LIDS].sum(1) < _SHUT_MM))
    counts = match.float()[:, None]
    log_scales = outputs[:, net.LOG_ERROR_X : net.LOG_ERROR_Y + 1]
    weights = counts * torch.exp(-2 * log_scales) / 2
    errors = _without(
        outputs[:, : net.MOVE_Y + 1] + centres - wanted, torch.ones(count, 2), weights, 0.2, (1,)
    )
    errors = _without(errors, labels[:, _HEAD] - usual[:, _HEAD], weights, 0.8, (1, 2))  # the anchor's depth
    loss = (counts * _laplace(errors, log_scales)).sum(1).mean()
    return loss + 0.5 * cross_entropy(outputs[:, net.MATCH], match.float()), (counts * errors.abs()).sum(
        0
    ) / counts.sum()
