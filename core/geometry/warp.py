"""The one warp. Positions and offsets are (2, H, W), x then y, in pixels with y down and centres on integers."""

from functools import lru_cache
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

# "neutral" is near Catmull-Rom. It leaves a picture as sharp as it was, where torch's bicubic sharpens it.
Interpolation = Literal["nearest", "bilinear", "bicubic", "neutral"]
_BICUBIC_SHARE = 0.6


@lru_cache(maxsize=4)
def pixel_positions(height: int, width: int, device: torch.device) -> Tensor:
    """Shared between callers: never change it in place."""
    across = torch.arange(width, dtype=torch.float32, device=device)
    down = torch.arange(height, dtype=torch.float32, device=device)
    return torch.stack(torch.meshgrid(across, down, indexing="xy"))


def in_bands(height: int) -> int:
    """How many bands of rows to sample in. On the CPU, grid_sample shares only its batch between threads."""
    return max(bands for bands in range(1, torch.get_num_threads() + 1) if height % bands == 0)


def sample(image: Tensor, position: Tensor, mode: Interpolation) -> Tensor:
    """A (C, H, W) image at (2, h, w) positions, as (C, h, w). Past the border, the border's value holds."""
    if mode == "neutral":
        # Keys' kernel is linear in its parameter, and with that at zero it is bilinear with eased weights.
        fraction = position.remainder(1)
        eased = (fraction * -2).add_(3).mul_(fraction).sub_(1).mul_(fraction).add_(position)
        return sample(image, eased, "bilinear").lerp_(sample(image, position, "bicubic"), _BICUBIC_SHARE)
    channels, height, width = image.shape
    rows, columns = position.shape[1:]
    bands = in_bands(rows)
    pixel = position.new_tensor([[[2 / width]], [[2 / height]]])
    # It stays planar in memory, which grid_sample reads as quickly and is far quicker to make.
    grid = torch.addcmul(pixel / 2 - 1, position, pixel).clamp_(-2, 2).permute(1, 2, 0).unflatten(0, (bands, -1))
    result = F.grid_sample(image.expand(bands, -1, -1, -1), grid, mode, "border", False)
    return result.transpose(0, 1).reshape(channels, rows, columns)
