"""The forward warp: each pixel is sent along its own offset (Chen et al., eq. 6)."""

from itertools import product

import torch
from torch import Tensor

from .warp import pixel_positions

_LEAST_WEIGHT = 1e-3


def splat(image: Tensor, offset: Tensor, sent: Tensor) -> tuple[Tensor, Tensor]:
    """The weighted mean of what lands around each pixel, and a mask of the pixels that anything reaches.

    Only the pixels in the (1, H, W) mask `sent` go. It is differentiable in both the image and the offset.
    """
    _, height, width = image.shape
    x, y = (pixel_positions(height, width, image.device) + offset).flatten(1)
    values = torch.cat([image.float(), torch.ones_like(offset[:1])]).flatten(1)
    sums = torch.zeros_like(values)
    for right, down in product((0, 1), repeat=2):
        column, row = x.floor() + right, y.floor() + down
        lands = sent.flatten() & (column >= 0) & (column < width) & (row >= 0) & (row < height)
        weight = (1 - (x - column).abs()) * (1 - (y - row).abs()) * lands
        sums = sums.index_add(1, (row.long() * width + column.long()) * lands, values * weight)
    total, weight = sums.view(-1, height, width).split(len(image))
    return total / weight.clamp(min=_LEAST_WEIGHT), weight > _LEAST_WEIGHT
