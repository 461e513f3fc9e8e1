"""Offsets from depth."""

import torch
from torch import Tensor

from ..frame import Pixels
from ..tensors import to_tensor
from .rig import Reprojection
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
    position = pixel_positions(*depth.shape[1:], depth.device)
    x, y, w = (
        (fourth * row[3]).add_(position[0, :1] * row[0] + row[2]).add_(position[1, :, :1] * row[1])
        for row in reprojection.matrix[:3].tolist()
    )
    return torch.stack([x, y]).div_(w.clamp_(min=1e-6)).sub_(position)
