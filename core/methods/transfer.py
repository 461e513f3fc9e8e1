"""Carrying paint from one picture to another that shows the same surfaces."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.correspondence import Correspondence

# The change in display colour at which paint is no longer taken to belong to a surface.
_TOLERANCE = 0.08


class Feather(NamedTuple):
    """How trust fades beside what the other picture cannot see: how far, in blur passes, and how deeply."""

    passes: int
    depth: float


def _blurred(image: Tensor, passes: int) -> Tensor:
    """(1, C, H, W), by a 3x3 binomial filter each pass."""
    for _ in range(passes):
        padded = F.pad(image, (1, 1, 1, 1), "replicate")
        rows = (padded[..., :-2, :] + padded[..., 2:, :]).add_(padded[..., 1:-1, :], alpha=2)
        image = (rows[..., :-2] + rows[..., 2:]).add_(rows[..., 1:-1], alpha=2).div_(16)
    return image


def _halved(image: Tensor) -> Tensor:
    return F.avg_pool2d(image[None], 2, ceil_mode=True)


class Transfer:
    """Geometry says which pixels show the same point; the renders say whether it still looks the same.

    Where it does not, as under a moving shadow or in a mirror, the other picture's paint is left behind.
    """

    def __init__(self, link: Correspondence, picture: Tensor, other_picture: Tensor, feather: Feather) -> None:
        self._link = link
        _, height, width = picture.shape
        # Smoothing comes before squaring, so that render noise cancels out.
        change = _blurred(_halved((picture - link.warp(other_picture)).mul_(link.visible)), 1)
        doubt = change.square().sum(1, keepdim=True).div_(3 * _TOLERANCE**2).square_()
        # Paint beside a silhouette belongs partly to it. Kept after the silhouette has moved, it leaves a trail.
        doubt.add_(_blurred(_halved((~link.visible).float()), feather.passes), alpha=feather.depth)
        agreement = doubt.clamp_(max=20).neg_().exp_()
        full = F.interpolate(torch.cat([change, agreement], 1), scale_factor=2, mode="bilinear")[0, :, :height, :width]
        self._change, self._trust = full[:3], full[3:] * link.visible

    def blend(self, own: Tensor, other_paint: Tensor, keep: float = 1.0) -> Tensor:
        """`own` paint, with up to `keep` of the other picture's where that can be trusted."""
        # Small changes of light are passed on at once, so that fades and soft shadows do not lag.
        carried = self._link.warp(other_paint).add_(self._change)
        return carried.lerp_(own, 1 - self._trust * keep).clamp_(0, 1)
