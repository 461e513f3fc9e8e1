"""The body that DispOccNet and the flow sub-network share: features by which two pictures are matched."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..filters import blurred
from .layers import rectified

GROUPS = 4
_FAINT = 0.012


def texture_of(pictures: Tensor) -> Tensor:
    """(B, 3, H, W) local detail at unit contrast, which is alike in two pictures that differ in exposure."""
    detail = pictures - blurred(pictures, 1.2)
    return detail / (blurred(detail.square().mean(1, keepdim=True), 1.6) + _FAINT**2).sqrt()


def levelled(pictures: Tensor) -> Tensor:
    centred = pictures - pictures.mean((2, 3), keepdim=True)
    return centred / (centred.square().mean((1, 2, 3), keepdim=True).sqrt() + 0.05)


def packed(*maps: Tensor) -> Tensor:
    return torch.cat(maps, 1).contiguous(memory_format=torch.channels_last)


def squeezed(size: Tensor, half: float) -> Tensor:
    """Into -1..1, where `half` gives a half."""
    return size / (size.abs() + half)


class Context(nn.Module):
    """A convolution, and residual ones that look farther and farther around."""

    def __init__(self, inputs: int, channels: int, gaps: tuple[int, ...]) -> None:
        super().__init__()
        self.stem = nn.Conv2d(inputs, channels, 3, padding=1)
        self.layers = nn.ModuleList(nn.Conv2d(channels, channels, 3, padding=gap, dilation=gap) for gap in gaps)

    def forward(self, clues: Tensor) -> Tensor:
        features = rectified(self.stem(clues))
        for layer in self.layers:
            features = features + rectified(layer(features))
        return features


class MatchingFeatures(nn.Module):
    """At every fourth row and every second column, so that matches along a row are found to within a pixel."""

    def __init__(self) -> None:
        super().__init__()
        self.half_size = nn.Conv2d(6, 16, 4, 2, 1)
        self.quarter_size = nn.Conv2d(16, 32, (4, 3))
        self.wider = nn.Conv2d(32, 32, 3)
        self.head = nn.Conv2d(32, 32, 1)

    def forward(self, pictures: Tensor, texture: Tensor, every_column: bool = True) -> Tensor:
        """(B, GROUPS, C, H/4, W/2 or W/4), of unit length in each group."""
        features = rectified(self.half_size(packed(levelled(pictures) / 2, texture)))
        gap, quarter, wider = 1 + every_column, self.quarter_size, self.wider
        features = rectified(F.conv2d(features, quarter.weight, quarter.bias, (2, 2 // gap), 1))
        features = self.head(features + rectified(F.conv2d(features, wider.weight, wider.bias, 1, (1, gap), (1, gap))))
        groups: Tensor = features.contiguous().unflatten(1, (GROUPS, -1))
        return groups * groups.square().sum(2, keepdim=True).clamp(min=1e-6).rsqrt()


class Outlines(nn.Module):
    """What one picture says about where its surfaces end, at a quarter of its size and each half of that."""

    def __init__(self, channels: tuple[int, ...]) -> None:
        super().__init__()
        self.steps = nn.ModuleList(nn.Conv2d(a, b, 4, 2, 1) for a, b in pairwise((3, 8, *channels)))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        maps = [packed(levelled(pictures))]
        for step in self.steps:
            maps.append(rectified(step(maps[-1])))
        return maps[2:]


def initialise(network: nn.Module) -> None:
    """torch's own start is too faint for a network without norms."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Conv3d):
            nn.init.kaiming_normal_(layer.weight, 0.5)
            nn.init.zeros_(layer.get_parameter("bias"))
