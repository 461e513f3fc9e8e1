"""The network that paints one picture.

No convolution pads and no norm looks at the picture being painted, so an output pixel depends only on the
input within MARGIN of it. That makes tiles exact, and a frame independent of the rest of its shot.
"""

import copy
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..filters import centre
from .base import ENCODER_BLOCKS, Network
from .comb import combed
from .layers import DoublingConv, NormedConv, Residual, rectified

MARGIN = 48
_PICTURE_CHANNELS = 3 * 4
_NOISE_GAIN = 0.3


class StyleNet(Network):
    architecture = "stylenet"
    margin = MARGIN
    guide_channels = 2

    def __init__(self) -> None:
        super().__init__()
        self.stem = NormedConv(nn.Conv2d(_PICTURE_CHANNELS + self.guide_channels, 32, 3))
        self.down = NormedConv(nn.Conv2d(32, 64, 4, stride=2))
        self.blocks = nn.Sequential(*(Residual(64) for _ in range(5)))
        self.up = NormedConv(DoublingConv(64, 32))
        self.skip_gain = nn.Parameter(torch.full((32, 1, 1), 0.3))
        self.head = nn.Conv2d(32, 3 * 4, 3)
        # The four sub-pixel outputs start equal, or a checkerboard survives training.
        self.head.weight = nn.Parameter((torch.randn(3, 32, 3, 3) * 0.01).repeat_interleave(4, 0))
        self.head.bias = nn.Parameter(torch.zeros(3 * 4))

    def encode(self, picture: Tensor, guide: Tensor) -> list[Tensor]:
        packed = torch.cat([F.pixel_unshuffle((picture - 0.5) * 4, 2), guide * _NOISE_GAIN], 1)
        fine = rectified(self.stem(packed.to(self.head.weight.dtype).contiguous(memory_format=torch.channels_last)))
        return [self.blocks[:ENCODER_BLOCKS](rectified(self.down(fine))), fine]

    def decode(self, features: list[Tensor]) -> Tensor:
        coarse, fine = features
        doubled = self.up(self.blocks[ENCODER_BLOCKS:](coarse))
        doubled = rectified(doubled.addcmul_(centre(fine, doubled.shape[2:]), self.skip_gain))
        return F.pixel_shuffle(self.head(doubled), 2).float() + 0.5

    def set_instance_share(self, share: float) -> None:
        for module in self.modules():
            if isinstance(module, NormedConv):
                module.instance_share = share

    def folded(self) -> Self:
        """With each norm multiplied into its convolution."""
        network = copy.deepcopy(self)
        for name, module in self.named_modules():
            if isinstance(module, NormedConv):
                network.set_submodule(name, module.folded())
        return network.requires_grad_(False)


class CombedNet(StyleNet):
    """A StyleNet that is also given noise combed along the picture's outlines."""

    architecture = "combed"
    guide_channels = 4

    def guide(self, picture: Tensor, noise: Tensor) -> Tensor:
        return torch.cat([noise, combed(picture, noise, broad=False)])

    @classmethod
    def made_from(cls, other: StyleNet) -> Self:
        network, tensors = cls(), other.state_dict()
        if not isinstance(other, CombedNet):
            # It begins by seeing the streaks as light and dark in the picture, and by leaning less on plain noise.
            picture, noise = tensors["stem.conv.weight"].split(_PICTURE_CHANNELS, 1)
            streaks = picture.sum(1, keepdim=True) * 0.8
            tensors["stem.conv.weight"] = torch.cat([picture, noise * 0.3, streaks, streaks * 0.3], 1)
        network.load_state_dict(tensors)
        return network


class BroadNet(CombedNet):
    """For paintings of large smooth shapes: its streaks are three times as wide, and it is shown no fine noise."""

    architecture = "combed-broad"

    def guide(self, picture: Tensor, noise: Tensor) -> Tensor:
        return torch.cat([torch.zeros_like(noise[:1]), noise[1:], combed(picture, noise, broad=True)])
