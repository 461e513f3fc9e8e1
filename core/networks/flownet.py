"""The flow sub-network (Chen et al., section 4.1). It shares DispOccNet's features, which stay as they were trained."""

from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..filters import halved
from ..geometry.warp import pixel_positions, sample
from .dispoccnet import CELL
from .matching import Context, MatchingFeatures, Outlines, packed, squeezed, texture_of

_REACH = 2
_CANDIDATES = (2 * _REACH + 1) ** 2


def _slip(texture: Tensor, moved: Tensor) -> Tensor:
    """Lucas and Kanade's step for each cell, which finds what is left of a pixel, and how sure it is."""
    down, across = torch.gradient((texture + moved) / 2, dim=(2, 3))
    change = texture - moved
    products = (across * across, across * down, down * down, across * change, down * change)
    sums = F.avg_pool2d(torch.stack([each.mean(1) for each in products], 1), CELL)
    xx, xy, yy, xt, yt = F.avg_pool2d(sums, 3, 1, 1).unbind(1)
    xx, yy = xx + 0.01, yy + 0.01
    determinant = xx * yy - xy * xy
    step = torch.stack([yy * xt - xy * yt, xx * yt - xy * xt], 1) / determinant[:, None]
    return torch.cat([step.clamp(-2, 2), squeezed(determinant[:, None], 0.01)], 1)


class FlowNet(nn.Module):
    """One step, repeated from the smallest of a pyramid of pictures up to the largest."""

    def __init__(self) -> None:
        super().__init__()
        self.outlines = Outlines((16,))
        self.body = Context(_CANDIDATES + 23, 48, (2, 4, 8, 1))
        self.head = nn.Conv2d(48, 2 + 9 * CELL**2, 1)

    def forward(self, pictures: Tensor, features: MatchingFeatures, levels: int) -> list[Tensor]:
        """From (2, 3, H, W) pictures, each one's (2, 2, h, w) offsets to the other, from coarse to fine."""
        pyramid = [pictures]
        for _ in range(levels - 1):
            pyramid.insert(0, halved(pyramid[0]))
        flows = [torch.zeros_like(pyramid[0][:, :2])]
        for level in [*pyramid, pictures]:
            flow, size = flows[-1].detach(), level.shape[2:]
            flow = F.interpolate(flow, size, mode="bilinear") * (size[1] / flow.shape[3])
            flows.append(self._step(level, flow, features))
        return flows[1:]

    def _step(self, pictures: Tensor, flow: Tensor, features: MatchingFeatures) -> Tensor:
        here = pixel_positions(*flow.shape[2:], flow.device)
        moved = torch.stack([sample(pictures[1 - view], here + flow[view], "bilinear") for view in (0, 1)])
        with torch.no_grad():
            texture = texture_of(both := torch.cat([pictures, moved]))
            own, other = features(both, texture, every_column=False).flatten(1, 2).chunk(2)
        rows, columns = own.shape[2:]
        other = F.pad(other, (_REACH,) * 4)
        places = product(range(2 * _REACH + 1), repeat=2)
        likeness = torch.stack([(own * other[..., y : y + rows, x : x + columns]).sum(1) for y, x in places], 1)
        cells, slip = F.avg_pool2d(flow, CELL), _slip(*texture.chunk(2))
        relief = [
            2 * squeezed(cells - F.avg_pool2d(cells, 2 * r + 1, 1, r, count_include_pad=False), r) for r in (1, 4)
        ]
        answer = self.head(self.body(packed(likeness / 2 - 1, slip, *relief, *self.outlines(pictures))))
        # Each pixel is a mix of its own cell and the eight around it, so that silhouettes stay sharp.
        around = F.unfold(F.pad(cells + answer[:, :2], (1,) * 4, "replicate"), 3).view(2, 2, 9, 1, rows, columns)
        shares = answer[:, 2:].reshape(2, 1, 9, CELL**2, rows, columns).softmax(2)
        return F.pixel_shuffle((around * shares).sum(2).flatten(1, 2), CELL)
