"""Noise combed along the subject's outlines, from which a network makes strokes that follow form.

A small network cannot learn to steer its own strokes. A direction is held as the cosine and sine of twice its
angle, so that opposite gradients add up. Its length, from 0 to 1, is how clearly one direction leads.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, halved
from ..geometry.warp import pixel_positions, sample

# The squared gradient, summed over colours, below which a subject counts as flat.
_FLAT = 2e-4
# In flat areas strokes run along the contours of the coarse noise, tilted by this slope so that most lie level.
_LEVELLING = 0.17
# Each pass reaches twice as far, in the noise's pixels, and so bends with the form.
_REACHES = (1.5, 3.0, 6.0)
_BROAD_REACHES = (3.0, 6.0, 10.0)
_TO_UNIT_VARIANCE = {False: 0.84, True: 1.35}


def structure(pictures: Tensor) -> Tensor:
    """(..., 3, H, W): each pixel's gradient direction, scaled by the squared gradient, and that square."""
    padded = F.pad(pictures, (0, 1, 0, 1), "replicate")
    falling, rising = padded[..., 1:, 1:] - pictures, padded[..., :-1, 1:] - padded[..., 1:, :-1]
    along, against = falling.square().sum(-3), rising.square().sum(-3)
    return torch.stack([(falling * rising).sum(-3), (along - against) / 2, (along + against) / 2], -3)


def directions(structures: Tensor) -> Tensor:
    return structures[..., :2, :, :] / (structures[..., 2:, :, :] + 1e-5)


def form_directions(subject: Tensor, noise: Tensor) -> Tensor:
    """(2, H/2, W/2), like the noise: the direction across the strokes that suit a (3, H, W) subject."""
    edges = halved(structure(blurred(halved(subject), 0.7)))
    swell = blurred(halved(noise[1:]), 3)
    currents = structure(swell + torch.arange(swell.shape[1], device=swell.device)[:, None] * _LEVELLING)
    form = directions(blurred(edges, 2.2) + currents / (currents[2:] + 1e-5) * _FLAT)
    return F.interpolate(form[None], scale_factor=2, mode="bilinear")[0, :, : noise.shape[1], : noise.shape[2]]


def combed(subject: Tensor, noise: Tensor, broad: bool) -> Tensor:
    """(2, H/2, W/2): streaks of the fine noise, and finer lines that run between them."""
    form = form_directions(subject, noise)
    # A long stroke cannot turn sharply.
    cosine, sine = blurred(form, 5) if broad else form
    angle = torch.atan2(sine, cosine) / 2
    along, here = torch.stack([-angle.sin(), angle.cos()]), pixel_positions(*angle.shape, angle.device)
    streaks = blurred(noise[:1], 3) if broad else noise[:1]
    streaks = streaks - blurred(streaks, 4.5 if broad else 1.5)
    for reach in _BROAD_REACHES if broad else _REACHES:
        ahead, behind = (sample(streaks, here.add(along, alpha=way), "bilinear") for way in (reach, -reach))
        streaks = streaks.add(ahead.add_(behind), alpha=0.5)
    streaks *= _TO_UNIT_VARIANCE[broad]
    return torch.cat([streaks, (streaks * 2).cos_()])
