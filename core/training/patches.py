"""How far a crop's small patches are from the painting's, as a sliced Wasserstein distance.

VGG can be satisfied by faint, fine patterns. Raw patches ask for the painting's real contrast and edges.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

_SCALES = (1, 2, 4)
_SIDE = 6
_PATCHES = 1200
_DIRECTIONS = 96


def _all_patches(picture: Tensor, scale: int) -> Tensor:
    """(rows, columns, 3, side, side), from a (3, H, W) picture shrunk by `scale`."""
    return F.avg_pool2d(picture, scale).unfold(1, _SIDE, 1).unfold(2, _SIDE, 1).permute(1, 2, 0, 3, 4)


def _sorted_projections(patches: Tensor, directions: Tensor) -> Tensor:
    # Each patch loses its mean colour, which is the palette's business.
    return (directions @ (patches - patches.mean((2, 3), keepdim=True)).flatten(1).T).sort().values


class PatchLoss:
    def __init__(self, painting: Tensor) -> None:
        self._patches = [_all_patches(painting, scale) for scale in _SCALES]
        self._contrasts = [patches[::3, ::3].var((3, 4)).mean().sqrt().clamp(min=0.01) for patches in self._patches]
        self._random = torch.Generator(painting.device).manual_seed(0)

    def __call__(self, painted: Tensor, likelihood: Tensor) -> Tensor:
        """`painted` is (3, H, W). `likelihood` is a map over the painting of where to take its patches from."""
        distances = []
        for scale, theirs, contrast in zip(_SCALES, self._patches, self._contrasts, strict=True):
            ours = _all_patches(painted, scale)
            spread = F.interpolate(likelihood[None, None], theirs.shape[:2])[0, 0]
            samples = self._sample(ours, ours.new_ones(ours.shape[:2])), self._sample(theirs, spread)
            shape = _DIRECTIONS, 3 * _SIDE**2
            directions = F.normalize(torch.randn(shape, generator=self._random, device=painted.device))
            first, second = (_sorted_projections(sample, directions) for sample in samples)
            distances.append(F.l1_loss(first, second) / contrast)
        return torch.stack(distances).mean()

    def _sample(self, patches: Tensor, likelihood: Tensor) -> Tensor:
        index = torch.multinomial(likelihood.flatten() + 1e-12, _PATCHES, replacement=True, generator=self._random)
        return patches[index // patches.shape[1], index % patches.shape[1]]
