"""The forward warp with a depth test (Kohli et al., section III-C).

Disparity is (2, H, W), from the left eye to the right at any view's pixels, so its x is lowest for what is nearest.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from .warp import pixel_positions


def carried_disparity(disparity: Tensor, share: float, shift: float = 0.0) -> Tensor:
    """The (1, H, W) disparity in x that a view `share` of the eyes' distance to the right sees. Holes are infinite."""
    _, height, width = disparity.shape
    x, y = pixel_positions(height, width, disparity.device)
    # Columns are added on each side, for all that leaves the picture.
    column = (x + (shift + 2)).add_(disparity[0], alpha=share).clamp_(0, width + 2).long()
    if disparity[1].any():
        row = y.add(disparity[1], alpha=share).round_().clamp_(0, height - 1).long()
        landed = disparity.new_full((height * (width + 3),), torch.inf)
        landed.scatter_reduce_(0, column.add_(row, alpha=width + 3).flatten(), disparity[0].flatten(), "amin")
    else:
        landed = disparity.new_full((height, width + 3), torch.inf).scatter_reduce_(1, column, disparity[0], "amin")
    landed = landed.view(1, height, width + 3)
    # Each pixel covers both columns that it falls between, so that a surface may stretch without cracks.
    return torch.minimum(landed[..., 1:-2], landed[..., 2:-1])


def beside_holes(holes: Tensor, disparity: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For (1, H, W) holes: their rows, their columns, and the column of the farther of each one's two banks.

    A row that is all hole has no bank, and gives its own first column.
    """
    rows, columns = holes[0].nonzero().T
    width = holes.shape[2]
    # Runs of holes, found among the holes alone since they are few.
    starts = (columns.diff(prepend=columns[:1]) != 1) | (rows.diff(prepend=rows[:1]) != 0)
    run = starts.cumsum(0) - 1
    before, after = columns[starts] - 1, columns[starts.roll(-1)] + 1
    banks = [disparity[0, rows[starts], side.clamp(0, width - 1)] for side in (before, after)]
    takes_after = (after < width) & ((before < 0) | (banks[1] > banks[0]))
    return rows, columns, torch.where(takes_after, after, before.clamp(min=0))[run]


def filled_from_behind(disparity: Tensor, holes: Tensor) -> Tensor:
    """(C, H, W) disparity whose holes have that of the surface behind."""
    rows, columns, bank = beside_holes(holes, disparity)
    filled = disparity.clone()
    filled[:, rows, columns] = disparity[:, rows, bank].nan_to_num_(0, 0, 0)
    return filled


def for_other_eye(disparity: Tensor, share: float) -> Tensor:
    """One eye's disparity as the other has it. `share` is 1 from the left eye, and -1 from the right."""
    seen = carried_disparity(disparity, share)
    return torch.cat([filled_from_behind(seen, seen.isinf()), disparity[1:]])


def widened(disparity: Tensor) -> Tensor:
    """With near surfaces a pixel wider, to take in their antialiased edges. Slopes are left as they are."""
    padded = F.pad(disparity[:1], (1, 1, 1, 1), "replicate")
    nearest = torch.minimum(padded[..., :-2], padded[..., 2:]).minimum(padded[..., 1:-1])
    nearest = torch.minimum(nearest[:, :-2], nearest[:, 2:]).minimum(nearest[:, 1:-1])
    return torch.cat([nearest.where(nearest < disparity[:1] - 1, disparity[:1]), disparity[1:]])
