"""Both eyes' disparity and occlusion from their pictures alone."""

import math

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import resized
from ..geometry.correspondence import Correspondence
from ..geometry.forward import filled_from_behind
from ..geometry.stereo import Links
from ..geometry.warp import pixel_positions, sample
from ..networks.dispoccnet import MULTIPLE, OCCLUDED_FROM, DispOccNet, Estimate, as_left_eyes, disagreement
from .plain import smoothed_where_plain
from .tracks import Tracks

# Larger pictures are matched at this many pixels, and smaller ones enlarged toward it.
_WORKING_PIXELS = 960 * 544
_MOST_ENLARGED = 1.5
_SURVEY_WIDTH = 256
# Of the width, either way.
_REACH = 0.25
_NEGLIGIBLE_DROP = 0.25
# In pixels of disparity. No slope is this steep.
_STEP = 2.0


@torch.no_grad()
def estimate_disparity(network: DispOccNet, left: Tensor, right: Tensor, tracks: Tracks) -> Links:
    """From (3, H, W) display pictures. Where a point is occluded, it has the disparity of what is behind."""
    _, height, width = left.shape
    x, y = here = pixel_positions(height, width, left.device)
    constant, across, down = tracks.vertical_error().tolist()
    drop = (constant + across * x + down * y)[None]
    is_level = drop.abs().max() < _NEGLIGIBLE_DROP
    slide = torch.cat([torch.zeros_like(drop), drop * ~is_level])
    pictures = torch.stack([left, right if is_level else sample(right, here + slide, "bicubic")])

    scale = min(_MOST_ENLARGED, math.sqrt(_WORKING_PIXELS / (height * width)))
    # A quick look at a small size spares the real one most of its search and its false matches.
    small = min(scale, _SURVEY_WIDTH / width)
    survey = _at_scale(network, pictures, small, (-_REACH * width, _REACH * width))
    estimate = _at_scale(network, pictures, scale, _span_of(survey, small), survey.disparity)
    maps = as_left_eyes(F.interpolate(torch.cat(estimate, 1), (height, width), mode="bilinear"))
    if not is_level:
        maps[1] = sample(maps[1], here - slide, "bilinear")
    links = []
    for (disparity, logit), sign, picture in zip(maps[:, :, None], (1, -1), (left, right), strict=True):
        hidden = logit > OCCLUDED_FROM
        across = _without_specks(filled_from_behind(_with_sharp_steps(disparity), hidden))
        offset = sign * torch.cat([smoothed_where_plain(across, picture, ~hidden, along_rows=True), slide[1:]])
        links.append(Correspondence(offset, ~hidden).within_picture())
    return links[0], links[1]


def _with_sharp_steps(disparity: Tensor) -> Tensor:
    """A pixel whose disparity is between those of two surfaces belongs to neither, and takes the nearer value."""
    plane, square = disparity[0].cpu().numpy(), np.ones((5, 5), np.uint8)
    low, high = (torch.from_numpy(grow(plane, square)).to(disparity) for grow in (cv2.erode, cv2.dilate))
    is_between = (disparity - low > _STEP / 2) & (high - disparity > _STEP / 2) & (high - low > 2 * _STEP)
    return torch.where(disparity - low < high - disparity, low, high).where(is_between, disparity)


def _without_specks(disparity: Tensor) -> Tensor:
    return torch.from_numpy(cv2.medianBlur(disparity[0].cpu().numpy(), 5))[None].to(disparity)


def _span_of(survey: Estimate, scale: float) -> tuple[float, float]:
    """The disparities on which both eyes agree, with some to spare."""
    disparity, logit = survey
    doubt = logit + disagreement(disparity * scale).abs() * 2
    seen = disparity[doubt <= doubt.median().clamp(min=0)]
    low, high = seen[:: len(seen) // 100_000 + 1].quantile(seen.new_tensor([0.001, 0.999])).tolist()
    spare = 0.1 * (high - low) + 2 / scale
    return low - spare, high + spare


def _at_scale(
    network: DispOccNet, pictures: Tensor, scale: float, span: tuple[float, float], prior: Tensor | None = None
) -> Estimate:
    """Disparity stays in the pictures' own pixels."""
    height, width = (max(1, round(side * scale / MULTIPLE)) * MULTIPLE for side in pictures.shape[2:])
    scale = width / pictures.shape[3]
    length = max(2, math.ceil((span[1] - span[0]) * scale / MULTIPLE)) * MULTIPLE
    start = 2 * round(((span[0] + span[1]) * scale - length) / 4)
    start = min(max(start, -length - width // 2), width // 2)
    working = torch.stack([resized(picture, (height, width)) for picture in pictures])
    disparity, logit = network(working, range(start, start + length), None if prior is None else prior * scale)[0][-1]
    return Estimate(disparity / scale, logit)
