"""Between the (H, W, C) arrays that frames hold and the (C, H, W) tensors that methods work on."""

import numpy as np
import torch
from torch import Tensor

from .frame import Pixels

_LARGEST_HALF = 65504.0


def to_tensor(pixels: Pixels, device: torch.device, infinity: float = _LARGEST_HALF) -> Tensor:
    """A finite float32 copy, so that one bad pixel cannot spread through a filter."""
    planes = np.ascontiguousarray(np.atleast_3d(pixels).transpose(2, 0, 1))
    tensor = torch.from_numpy(planes if planes.flags.writeable else planes.copy())
    return tensor.to(device, torch.float32, copy=True).nan_to_num_(0, infinity, -infinity)


def to_pixels(tensor: Tensor, half: bool = False) -> Pixels:
    """The array stays planar in memory, which is how EXR channels are written."""
    if half:
        tensor = tensor.clamp(-_LARGEST_HALF, _LARGEST_HALF).half()
    return tensor.cpu().numpy().transpose(1, 2, 0)
