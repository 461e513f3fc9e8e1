"""A plain sky or wall looks the same at any offset. Strokes on it do not, so its offset must at least be smooth."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, halved

_CELL = 4
_MOST_CELLS_ACROSS = 256
# The change across a cell, in display RGB, from which a picture has enough pattern to be matched.
_PATTERNED = 0.003


def smoothed_where_plain(offset: Tensor, picture: Tensor, seen: Tensor, along_rows: bool) -> Tensor:
    """(C, H, W) offsets that, where the (3, H, W) picture is plain, run on from the pixels `seen` around."""
    _, height, width = picture.shape
    side = max(_CELL, width // _MOST_CELLS_ACROSS)
    cells, offsets, seen = (F.avg_pool2d(each.float(), side, ceil_mode=True) for each in (picture, offset, seen))
    padded = F.pad(cells, (1, 1, 1, 1), "replicate")
    # A change of slope, since an even gradient that is moved looks just like one that is brightened.
    bend = (padded[:, 1:-1, 2:] + padded[:, 1:-1, :-2] - 2 * cells).abs_()
    if not along_rows:
        bend += (padded[:, 2:, 1:-1] + padded[:, :-2, 1:-1] - 2 * cells).abs_()
    sure = (blurred(bend.amax(0, keepdim=True), 1.0) / _PATTERNED).square_().clamp_(max=1)
    spread = _spread(offsets, sure.square() * seen)
    full = F.interpolate(torch.cat([spread, sure])[None], scale_factor=side, mode="bilinear")[0, :, :height, :width]
    return full[:-1].lerp(offset, full[-1:])


def _spread(values: Tensor, weight: Tensor) -> Tensor:
    """Each value as far as its weight goes, and for the rest the weighted mean of ever wider surroundings."""
    if values[0].numel() == 1:
        return values
    coarse_weight = halved(weight + 1e-9)
    coarse = _spread(halved(values * (weight + 1e-9)) / coarse_weight, (3 * coarse_weight).clamp(max=1))
    around = F.interpolate(coarse[None], scale_factor=2, mode="bilinear")[0, :, : values.shape[1], : values.shape[2]]
    return blurred(around, 0.8).lerp(values, weight)
