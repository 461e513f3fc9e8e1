"""Carrying paint from one picture to another that shows the same surfaces."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..filters import blurred, luma
from ..geometry.correspondence import Correspondence
from ..geometry.warp import Interpolation
from ..networks.masknet import MaskNet, compare

# However sure the mask is, this much of the past at most is kept, or paint would blur as it is moved on.
_MOST_HISTORY = 0.965
_NOTICEABLE = 0.03


def _continuity(change: Tensor) -> Tensor:
    """Falls from 1 to 0 when most of the frame has changed, as at a cut that no stamp announces."""
    changed = F.avg_pool2d(change, 4, ceil_mode=True).abs().amax(0) > _NOTICEABLE
    return (3.5 - 5 * changed.float().mean()).clamp(0, 1)


class Transfer:
    """Geometry says which pixels show the same point; the mask network says whether its paint still fits there.

    It does not under a moving shadow, in a mirror, or beside a silhouette that has moved.
    """

    def __init__(self, masks: MaskNet, link: Correspondence, picture: Tensor, other: Tensor, stereo: bool) -> None:
        """The pictures are `shrunk`."""
        self._link = link
        # Bicubic's slight sharpening makes up for what mixing with the past softens. The eyes must stay equal.
        self._mode: Interpolation = "neutral" if stereo else "bicubic"
        _, height, width = link.offset.shape
        clues, change = compare(link, picture, other)
        trust = masks(clues, stereo) * (1 if stereo else _MOST_HISTORY * _continuity(change))
        # Blurred, because at an edge the change is mostly aliasing.
        small = torch.cat([blurred(luma(change), 1.6), trust])
        full = F.interpolate(small[None], scale_factor=2, mode="bilinear")[0, :, :height, :width]
        self._brightening = full[:1].detach()
        # (1, H, W): the other picture's share in the paint.
        self.share = full[1:] * link.visible
        if not link.is_exact:
            # Faded out ahead of each edge, or a wrong one would show as a tear.
            self.share *= blurred(link.visible.float(), 1.2).mul_(2.02).sub_(1).clamp_(0, 1)

    def carried(self, paints: Tensor, mode: Interpolation | None = None) -> Tensor:
        """The other picture's (..., 3, H, W) paints. Small changes of light are passed on, so that fades do not lag."""
        moved = self._link.warp(paints.flatten(0, -3), mode or self._mode)
        return moved.add_(self._brightening).clamp_(0, 1).view(paints.shape)

    def carried_at(self, paints: Tensor, pixels: Tensor) -> Tensor:
        """Between frames, the (N, 3, M) values of `carried` at (2, M) rows and columns."""
        moved = self._link.warp_at(paints.flatten(0, 1), pixels)
        return moved.add_(self._brightening[:, *pixels]).clamp_(0, 1).view(*paints.shape[:2], pixels.shape[1])
