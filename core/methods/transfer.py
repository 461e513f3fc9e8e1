"""Carrying paint from one picture to another that shows the same surfaces."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.correspondence import Correspondence

# The change in display colour at which paint is no longer taken to belong to a surface.
_TOLERANCE = 0.08
_NEGLIGIBLE = 0.01


class Feather(NamedTuple):
    """How trust fades beside what the other picture cannot see: how far, in blur passes, and how deeply."""

    passes: int
    depth: float


class Doubts(NamedTuple):
    """Where a transfer leaves some of a picture's own paint: (2, N) rows and columns, and how much, in 0..1."""

    pixels: Tensor
    degree: Tensor


def _blurred(image: Tensor, passes: int) -> Tensor:
    """By a 3x3 binomial filter each pass."""
    for _ in range(passes):
        padded = F.pad(image, (1, 1, 1, 1), "replicate")
        rows = (padded[..., :-2, :] + padded[..., 2:, :]).add_(padded[..., 1:-1, :], alpha=2)
        image = (rows[..., :-2] + rows[..., 2:]).add_(rows[..., 1:-1], alpha=2).div_(16)
    return image


def halved(image: Tensor) -> Tensor:
    return F.avg_pool2d(image, 2, ceil_mode=True)


class Transfer:
    """Geometry says which pixels show the same point; the renders say whether it still looks the same.

    Where it does not, as under a moving shadow or in a mirror, the other picture's paint is left behind.
    Pictures are compared `halved`, which is cheaper and averages render noise away.
    """

    def __init__(self, link: Correspondence, picture: Tensor, other_picture: Tensor, feather: Feather) -> None:
        self._link = link
        _, height, width = link.offset.shape
        hidden = halved((~link.visible).float())
        moved = link.thinned(2).warp(other_picture)
        change = _blurred((picture - moved).mul_(hidden == 0), 1)
        doubt = change.square().sum(0, keepdim=True).div_(3 * _TOLERANCE**2).square_()
        # Paint beside a silhouette belongs partly to it. Kept after the silhouette has moved, it leaves a trail.
        doubt.add_(_blurred(hidden, feather.passes), alpha=feather.depth)
        distrust = doubt.clamp_(max=20).neg_().expm1_().neg_().sub_(_NEGLIGIBLE).clamp_(min=0).div_(1 - _NEGLIGIBLE)
        full = F.interpolate(torch.cat([change, distrust])[None], scale_factor=2, mode="bilinear")[
            0, :, :height, :width
        ]
        self._change, self._distrust = full[:3], full[3:].masked_fill_(~link.visible, 1)

    def doubts(self) -> Doubts:
        pixels = self._distrust[0].nonzero().T
        return Doubts(pixels, self._distrust[0, pixels[0], pixels[1]].sqrt())

    def blend(self, own: Tensor, other_paint: Tensor, keep: float = 1.0, only: Doubts | None = None) -> Tensor:
        """`own` paint, with up to `keep` of the other picture's where that can be trusted."""

        def mixed(carried: Tensor, at: tuple[Any, ...], share: Tensor | float) -> Tensor:
            # Small changes of light are passed on at once, so that fades and soft shadows do not lag.
            return carried.add_(self._change[at]).lerp_(own[at], self._distrust[at] * share + (1 - share)).clamp_(0, 1)

        if only is None:
            return mixed(self._link.warp(other_paint), (...,), keep)
        result, at = own.clone(), (..., *only.pixels)
        result[at] = mixed(self._link.warp_at(other_paint, only.pixels), at, keep * only.degree)
        return result
