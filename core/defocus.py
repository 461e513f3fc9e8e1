"""Keeps paint soft where the render is out of focus."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .stamp import Stamp

_LEVELS = 5


def blur_circle(stamp: Stamp, eye: str, depth: Tensor) -> Tensor:
    """The (1, H, W) diameter in pixels of each point's circle of confusion."""
    focal_length = stamp.rig.projection(eye, (depth.shape[1], depth.shape[2]))[0, 0]
    signed = (depth.reciprocal() - 1 / stamp.focus) * (stamp.aperture * focal_length)
    # What is nearer than the focus spreads over its surroundings; what is farther does not.
    near = F.max_pool2d(signed.clamp(min=0)[None], 4, ceil_mode=True)
    spread = near
    for reach in (1, 2, 4):
        spread = torch.maximum(spread, F.max_pool2d(near * (near >= 8 * reach), 2 * reach + 1, 1, reach))
    spread = F.interpolate(F.avg_pool2d(spread, 3, 1, 1, count_include_pad=False), scale_factor=4, mode="bilinear")
    return torch.maximum(signed.abs(), spread[0, :, : depth.shape[1], : depth.shape[2]])


def defocused(paint: Tensor, picture: Tensor, circle: Tensor) -> Tensor:
    """Blur what the paint adds to the picture. The render's own bokeh is left as it is."""
    _, height, width = paint.shape
    added = paint - picture
    # Level n of the pyramid blurs about as much as a circle of 2 ** (n + 1) pixels.
    level = circle.clamp(min=2).log2_().sub_(1)
    # Sharp surfaces are kept out of the blur, or they would glow into a soft background.
    weight = level.clamp(1e-3, 1)
    pyramid = torch.cat([added * weight, weight])[None]
    for index in range(min(_LEVELS, int(level.max().ceil()))):
        pyramid = F.avg_pool2d(F.pad(pyramid, (1, 2, 1, 2), "replicate"), 4, 2)
        blurred = F.interpolate(pyramid[:, :3] / pyramid[:, 3:], scale_factor=2 ** (index + 1), mode="bilinear")
        added.lerp_(blurred[0, :, :height, :width], (level - index).clamp_(0, 1))
    return added.add_(picture)
