"""A network made ready to paint pictures of any size quickly."""

import math
import sys
from collections.abc import Sequence

import torch
from torch import Tensor

from ..device import general_device
from .base import STRIDE, Network
from .noise import SPACING

_TILE_SIDE = {"cpu": 1088, "cuda": 2176, "mps": 1280}
# Johnson's network reflects its own borders, which takes a few pixels.
_SMALLEST_SIDE = 16
_SMALLEST_TILE = 64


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
    def __init__(self, network: Network, device: torch.device, precision: torch.dtype, tile_side: int = 0) -> None:
        self._network = network.folded()
        self._network.to(device, precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.device, self._precision = device, precision
        self._tile_side = (tile_side or _TILE_SIDE[device.type]) if network.margin else sys.maxsize

    def __call__(self, picture: Tensor, noise: Tensor) -> Tensor:
        """Paint a (3, H, W) picture, given the noise at every SPACING-th pixel. Tiles do not change the result."""
        guide = self._network.guide(picture, noise)
        while True:
            try:
                return self._in_tiles(picture, guide)
            except torch.OutOfMemoryError:
                if not self._network.margin or self._tile_side <= _SMALLEST_TILE:
                    raise
            self._tile_side //= 2

    def _in_tiles(self, picture: Tensor, guide: Tensor) -> Tensor:
        _, height, width = picture.shape
        paint = torch.empty_like(picture)
        for top, bottom in _spans(height, self._tile_side):
            for left, right in _spans(width, self._tile_side):
                tile = self._network(*self._inputs(picture, guide, top, left, (bottom - top, right - left)))
                target = paint[:, top:bottom, left:right]
                target.copy_(tile[0, :, : target.shape[1], : target.shape[2]])
        return paint.clamp_(0, 1)

    def padding(self, size: Sequence[int]) -> tuple[int, int, int, int]:
        """What is added to a picture of this height and width for the network: left, right, above and below."""
        margin = self._network.margin
        below, right = (max(-extent % STRIDE, _SMALLEST_SIDE - extent) + margin for extent in size)
        return margin, right, margin, below

    def encode(self, picture: Tensor, noise: Tensor) -> list[Tensor]:
        """The (C, h, w) feature maps of a whole picture with its `padding`."""
        features = self._network.encode(
            *self._inputs(picture, self._network.guide(picture, noise), 0, 0, picture.shape[1:])
        )
        return [maps[0].to(general_device(self.device), torch.float32) for maps in features]

    def decode(self, features: Sequence[Tensor], size: tuple[int, int]) -> Tensor:
        paint = self._network.decode([maps[None].to(self.device, self._precision) for maps in features])
        return paint[0, :, : size[0], : size[1]].clamp(0, 1).to(general_device(self.device)).contiguous()

    def _inputs(
        self, picture: Tensor, guide: Tensor, top: int, left: int, size: Sequence[int]
    ) -> tuple[Tensor, Tensor]:
        before, right, above, below = self.padding(size)
        edges = top - above, top + size[0] + below, left - before, left + size[1] + right
        windows = _window(picture, *edges), _window(guide, *(edge // SPACING for edge in edges))
        return windows[0][None].to(self.device), windows[1][None].to(self.device)
