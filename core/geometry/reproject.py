"""Offsets from depth."""

import numpy as np
import torch
from torch import Tensor

from ..frame import Pixels
from ..rig import Matrix, Reprojection
from ..tensors import to_tensor
from .warp import pixel_positions

SKY_DEPTH = 1e10


def depth_tensor(depth: Pixels, device: torch.device) -> Tensor:
    """(1, H, W). Pixels that were not rendered, as outside a render border, hold 0 and count as sky."""
    tensor = to_tensor(depth, device, SKY_DEPTH)
    return tensor.masked_fill_(tensor < 1e-6, SKY_DEPTH)


def reprojected_offset(reprojection: Reprojection, depth: Tensor) -> Tensor:
    """From each pixel of a (1, H, W) depth to its place in the other view."""
    # An orthographic camera's sky is at no particular distance.
    fourth = depth[0].masked_fill(depth[0] >= SKY_DEPTH, 0) if reprojection.orthographic else depth[0].reciprocal()
    change = reprojection.matrix[:3] - np.eye(4)[:3]
    if np.abs(change[1:]).max() < 1e-9 and np.abs(change[0, :2]).max() < 1e-9:
        # Eyes that are not turned differ along rows only.
        return torch.stack([fourth.mul_(change[0, 3]).add_(change[0, 2]), torch.zeros_like(fourth)])
    return _offset(reprojection.matrix, fourth, pixel_positions(*depth.shape[1:], depth.device))


def sky_offset(matrix: Matrix, size: tuple[int, int], device: torch.device) -> Tensor:
    """The same for points that are infinitely far."""
    return _offset(matrix, torch.zeros((), device=device), pixel_positions(*size, device))


def _offset(matrix: Matrix, fourth: Tensor, position: Tensor) -> Tensor:
    rows = position.new_tensor(matrix[:3, :, None, None])
    moved = (rows[:, 0] * position[0, :1] + rows[:, 2]).addcmul(rows[:, 3], fourth) + rows[:, 1] * position[1, :, :1]
    return moved[:2].div_(moved[2].clamp_(min=1e-6)).sub_(position)
