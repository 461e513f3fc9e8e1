"""A StyleNet made ready to paint pictures of any size quickly."""

import math

import torch
from torch import Tensor

from .noise import SPACING
from .stylenet import MARGIN, STRIDE, StyleNet

_TILE_SIDE = {"cpu": 1088, "cuda": 2176, "mps": 1280}


def _mirrored(start: int, stop: int, extent: int, device: torch.device) -> Tensor:
    """Indices from start to stop, reflected into 0..extent as often as it takes."""
    index = torch.arange(start, stop, device=device) % (2 * extent)
    return torch.minimum(index, 2 * extent - 1 - index)


def _window(image: Tensor, top: int, bottom: int, left: int, right: int) -> Tensor:
    for axis, start, stop in ((1, top, bottom), (2, left, right)):
        extent = image.shape[axis]
        before, after = (
            image.index_select(axis, _mirrored(*span, extent, image.device))
            for span in ((min(start, 0), 0), (extent, max(stop, extent)))
        )
        image = torch.cat([before, image.narrow(axis, max(start, 0), min(stop, extent) - max(start, 0)), after], axis)
    return image


def _spans(extent: int, longest: int) -> list[tuple[int, int]]:
    """Nearly equal spans that cover `extent`, starting and ending on the network's stride."""
    cells, count = math.ceil(extent / STRIDE), math.ceil(extent / longest)
    return [(cells * index // count * STRIDE, cells * (index + 1) // count * STRIDE) for index in range(count)]


class Brush:
    def __init__(self, network: StyleNet, device: torch.device, precision: torch.dtype, tile_side: int = 0) -> None:
        self._network = network.folded()
        self._network.to(device, precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._device = device
        self._tile_side = tile_side or _TILE_SIDE[device.type]

    def __call__(self, picture: Tensor, noise: Tensor) -> Tensor:
        """Paint a (3, H, W) picture, given the noise at every SPACING-th pixel. Tiles do not change the result."""
        _, height, width = picture.shape
        paint = torch.empty_like(picture)
        for top, bottom in _spans(height, self._tile_side):
            for left, right in _spans(width, self._tile_side):
                edges = top - MARGIN, bottom + MARGIN, left - MARGIN, right + MARGIN
                inputs = _window(picture, *edges), _window(noise, *(edge // SPACING for edge in edges))
                tile = self._network(*(tensor[None].to(self._device) for tensor in inputs))
                paint[:, top:bottom, left:right] = tile[0, :, : height - top, : width - left]
        return paint.clamp_(0, 1)
