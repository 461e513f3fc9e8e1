"""Motion between two frames from their pictures alone."""

import math

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..choices import FlowName
from ..filters import blurred, luma, resized
from ..geometry.correspondence import Correspondence
from ..networks.dispoccnet import CELL, DispOccNet
from ..networks.flownet import FlowNet
from ..networks.matching import texture_of
from ..networks.shipped import shipped
from .plain import smoothed_where_plain

_WORKING_PIXELS = 1024 * 576
_SMALLEST_SIDE = 32
_TOP_LEVEL_WIDTH = 48
_CUT_WIDTH = 320
# Of a picture's detail, the share that the next frame of the same shot explains at the very least.
_LEAST_EXPLAINED = 0.25


@torch.no_grad()
def estimate_flow(picture: Tensor, other: Tensor, estimator: FlowName) -> Tensor:
    """(2, 2, H, W): the offsets from each (3, H, W) display picture to the other."""
    size = picture.shape[1:]
    scale = min(1, math.sqrt(_WORKING_PIXELS / size.numel()))
    levels = max(1, round(math.log2(size[1] * scale / _TOP_LEVEL_WIDTH)) + 1)
    multiple = 1 if estimator == FlowName.DIS else CELL << (levels - 1)
    height, width = (math.ceil(max(_SMALLEST_SIDE, round(side * scale)) / multiple) * multiple for side in size)
    pictures = torch.stack([resized(each, (height, width)) for each in (picture, other)])
    if estimator == FlowName.DIS:
        flows = _dis(pictures)
    else:
        flows = shipped(FlowNet, picture.device)(pictures, shipped(DispOccNet, picture.device).features, levels)[-1]
    everywhere = torch.ones_like(flows[0, :1])
    flows = torch.stack([smoothed_where_plain(flows[view], pictures[view], everywhere, False) for view in (0, 1)])
    flows = F.interpolate(flows, size, mode="bilinear")
    return flows.mul_(flows.new_tensor([[[size[1] / width]], [[size[0] / height]]]))


def _dis(pictures: Tensor) -> Tensor:
    greys = luma(pictures)[:, 0].clamp_(0, 1).mul_(255).round_().byte().cpu().numpy()
    flows = []
    for first, second in (greys, greys[::-1]):
        dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        flows.append(dis.calc(np.ascontiguousarray(first), np.ascontiguousarray(second), np.empty(0)))
    return torch.from_numpy(np.stack(flows)).permute(0, 3, 1, 2).to(pictures.device).contiguous()


def is_cut(link: Correspondence, picture: Tensor, previous: Tensor) -> bool:
    """Flow finds a way between any two pictures, but between two shots their detail still does not line up."""
    _, height, width = picture.shape
    size = max(1, round(height * min(1, _CUT_WIDTH / width))), min(width, _CUT_WIDTH)
    small = link.resized(size)
    ours, theirs = (resized(each, size) for each in (picture, previous))
    details = texture_of(blurred(luma(torch.stack([ours, theirs])), 1.0))
    moved = small.warp(details[1], "bilinear")
    energy = (details[0].square() + details[1].square()).mean() / 2
    explained = (details[0] * moved * small.visible).mean() / (energy + 1e-9)
    # Two plain pictures have no detail to judge by, and paint may as well stay.
    return bool(energy > 0.01 and explained < _LEAST_EXPLAINED)
