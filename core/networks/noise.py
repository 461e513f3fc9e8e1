"""The endless noise that tells the StyleNet where to put strokes in flat areas."""

import math
from collections.abc import Sequence
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.warp import pixel_positions, sample

# The network takes noise at half size, so the table holds one value for every second pixel.
SPACING = 2
_TABLE_SIZE = 1024
_BLUR_PIXELS = (2.4, 10.0)
_APRON = 2
_JOIN_PIXELS = 48


@lru_cache(maxsize=2)
def _table(device: torch.device, seed: int) -> Tensor:
    # Drawn on the CPU, whose generator gives the same numbers on every machine.
    white = torch.randn(len(_BLUR_PIXELS), _TABLE_SIZE, _TABLE_SIZE, generator=torch.Generator().manual_seed(seed))
    across, down = torch.fft.rfftfreq(_TABLE_SIZE, SPACING), torch.fft.fftfreq(_TABLE_SIZE, SPACING)
    falloff = (
        2 * (math.pi * torch.tensor(_BLUR_PIXELS)[:, None, None]) ** 2 * (across.square() + down.square()[:, None])
    )
    table = torch.fft.irfft2(torch.fft.rfft2(white) * torch.exp(-falloff.clamp(max=30)))
    return F.pad(table / table.std((1, 2), keepdim=True), (_APRON,) * 4, "circular").to(device)


class NoiseField:
    """Two channels of unit Gaussian noise, one fine and one coarse, defined at every position."""

    def __init__(self, device: torch.device, seed: int = 0, period: float | None = None) -> None:
        """It repeats every `period` pixels across, for a picture that goes all the way round."""
        self._table, self._period = _table(device, seed), period
        self._blur = torch.tensor(_BLUR_PIXELS, device=device)[:, None, None]

    def screen_positions(self, size: Sequence[int]) -> Tensor:
        """The positions of the pixels at which a picture of this height and width takes its noise."""
        height, width = (math.ceil(extent / SPACING) for extent in size)
        return pixel_positions(height, width, self._table.device) * SPACING

    def at(self, position: Tensor) -> Tensor:
        """The (2, H, W) noise at (2, H, W) positions, x then y in pixels."""
        if self._period is None:
            return self._looked_up(position)
        across = position[0].remainder(self._period)
        angle = ((across - self._period) / _JOIN_PIXELS + 1).clamp_(0, 1) * (math.pi / 2)
        here, before = (self._looked_up(torch.stack([x, position[1]])) for x in (across, across - self._period))
        return here * angle.cos() + before * angle.sin()

    def on_screen(self, size: Sequence[int]) -> Tensor:
        return self.at(self.screen_positions(size))

    def _looked_up(self, position: Tensor) -> Tensor:
        return sample(self._table, (position / SPACING).remainder(_TABLE_SIZE) + _APRON, "bicubic")

    def mix(self, first: Tensor, second: Tensor, weight: float) -> Tensor:
        """Cross-fade the noise at two sets of positions, keeping its variance.

        Where the positions coincide, as they do wherever nothing moves, the weight makes no difference.
        """
        correlation = torch.exp(-(first - second).square().sum(0) / (4 * self._blur**2))
        variance = 1 - 2 * weight * (1 - weight) * (1 - correlation)
        return self.at(first).lerp(self.at(second), weight) * variance.rsqrt()
