"""Carrying paint from one picture to another that shows the same surfaces."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.correspondence import Correspondence

# The change in display colour at which paint is no longer taken to belong to a surface.
_TOLERANCE = 0.08


def _smoothed(image: Tensor) -> Tensor:
    """At half size, and blurred there."""
    half = F.avg_pool2d(image[None], 2, ceil_mode=True)
    padded = F.pad(half, (1, 1, 1, 1), "replicate")
    rows = (padded[..., :-2, :] + padded[..., 2:, :]).add_(padded[..., 1:-1, :], alpha=2)
    return (rows[..., :-2] + rows[..., 2:]).add_(rows[..., 1:-1], alpha=2).div_(16)


class Transfer:
    """Geometry says which pixels show the same point; the renders say whether it still looks the same.

    Where it does not, as under a moving shadow or in a mirror, the other picture's paint is left behind.
    """

    def __init__(self, link: Correspondence, picture: Tensor, other_picture: Tensor) -> None:
        self._link = link
        _, height, width = picture.shape
        # Smoothing comes before squaring, so that render noise cancels out.
        change = _smoothed((picture - link.warp(other_picture)).mul_(link.visible))
        agreement = change.square().sum(1, keepdim=True).div_(3 * _TOLERANCE**2).square_().neg_().exp_()
        full = F.interpolate(torch.cat([change, agreement], 1), scale_factor=2, mode="bilinear")[0, :, :height, :width]
        self._change, self._trust = full[:3], full[3:] * link.visible

    def blend(self, own: Tensor, other_paint: Tensor, keep: float = 1.0) -> Tensor:
        """`own` paint, with up to `keep` of the other picture's where that can be trusted."""
        # Small changes of light are passed on at once, so that fades and soft shadows do not lag.
        carried = self._link.warp(other_paint).add_(self._change)
        return carried.lerp_(own, 1 - self._trust * keep).clamp_(0, 1)
