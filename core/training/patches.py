"""How far a crop's small patches are from the painting's, as a sliced Wasserstein distance.

VGG can be satisfied by faint, fine patterns. Raw patches ask for the painting's real contrast and edges.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from .palette import CELL

_SCALES = (1, 2, 4)
_SIDE = 6
_PATCHES = 1200
_DIRECTIONS = 96


def _all_patches(pictures: Tensor, scale: int) -> Tensor:
    """(B, rows, columns, 3, side, side), from (B, 3, H, W) pictures shrunk by `scale`."""
    return F.avg_pool2d(pictures, scale).unfold(2, _SIDE, 1).unfold(3, _SIDE, 1).permute(0, 2, 3, 1, 4, 5)


def _sorted_projections(patches: Tensor, directions: Tensor) -> Tensor:
    # Each patch loses its mean colour, which is the palette's business.
    return (directions @ (patches - patches.mean((2, 3), keepdim=True)).flatten(1).T).sort().values


class PatchLoss:
    def __init__(self, swatches: Tensor) -> None:
        self._patches = [_all_patches(swatches, scale) for scale in _SCALES]
        self._contrasts = [patches[:, ::6, ::6].var((4, 5)).mean().sqrt().clamp(min=0.01) for patches in self._patches]
        self._cells = swatches.shape[2] // CELL
        self._random = torch.Generator(swatches.device).manual_seed(0)

    def __call__(self, painted: Tensor, likelihood: Tensor) -> Tensor:
        """`painted` is one swatch's size. `likelihood` says which of the swatches' cells to take patches from."""
        distances = []
        for scale, theirs, contrast in zip(_SCALES, self._patches, self._contrasts, strict=True):
            ours = self._sample(_all_patches(painted, scale), scale, likelihood.new_ones(self._cells**2))
            shape = _DIRECTIONS, 3 * _SIDE**2
            directions = F.normalize(torch.randn(shape, generator=self._random, device=painted.device))
            first, second = (
                _sorted_projections(sample, directions) for sample in (ours, self._sample(theirs, scale, likelihood))
            )
            distances.append(F.l1_loss(first, second) / contrast)
        return torch.stack(distances).mean()

    def _sample(self, patches: Tensor, scale: int, likelihood: Tensor) -> Tensor:
        cell = torch.multinomial(likelihood + 1e-12, _PATCHES, replacement=True, generator=self._random)
        swatch, *place = torch.unravel_index(cell, (len(patches), self._cells, self._cells))
        within = torch.randint(CELL, (2, _PATCHES), generator=self._random, device=cell.device)
        row, column = ((torch.stack(place) * CELL + within) // scale - _SIDE // 2).clamp(0, patches.shape[1] - 1)
        return patches[swatch, row, column]
