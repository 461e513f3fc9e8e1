"""The network that paints one picture.

No convolution pads and no norm looks at the picture being painted, so an output pixel depends only on the
input within MARGIN of it. That makes tiles exact, and a frame independent of the rest of its shot.
"""

import copy
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .layers import DoublingConv, NormedConv, Residual, rectified

MARGIN = 48
STRIDE = 4
_NOISE_CHANNELS = 2
_NOISE_GAIN = 0.3


class StyleNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = NormedConv(nn.Conv2d(3 * 4 + _NOISE_CHANNELS, 32, 3))
        self.down = NormedConv(nn.Conv2d(32, 64, 4, stride=2))
        self.blocks = nn.Sequential(*(Residual(64) for _ in range(5)))
        self.up = NormedConv(DoublingConv(64, 32))
        self.skip_gain = nn.Parameter(torch.full((32, 1, 1), 0.3))
        self.head = nn.Conv2d(32, 3 * 4, 3)
        # The four sub-pixel outputs start equal, or a checkerboard survives training.
        self.head.weight = nn.Parameter((torch.randn(3, 32, 3, 3) * 0.01).repeat_interleave(4, 0))
        self.head.bias = nn.Parameter(torch.zeros(3 * 4))

    def forward(self, picture: Tensor, noise: Tensor) -> Tensor:
        """Paint (B, 3, H, W) display RGB, given (B, 2, H/2, W/2) unit noise.

        H and W are multiples of STRIDE. The result is MARGIN smaller on every side.
        """
        packed = torch.cat([F.pixel_unshuffle((picture - 0.5) * 4, 2), noise * _NOISE_GAIN], 1)
        fine = rectified(self.stem(packed.to(self.head.weight.dtype).contiguous(memory_format=torch.channels_last)))
        coarse = self.blocks(rectified(self.down(fine)))
        features = self.up(coarse)
        inset = (fine.shape[-1] - features.shape[-1]) // 2
        features = rectified(features.addcmul_(fine[..., inset:-inset, inset:-inset], self.skip_gain))
        return F.pixel_shuffle(self.head(features), 2).float() + 0.5

    def set_instance_share(self, share: float) -> None:
        for module in self.modules():
            if isinstance(module, NormedConv):
                module.instance_share = share

    def folded(self) -> Self:
        """A copy for painting, with each norm multiplied into its convolution."""
        network = copy.deepcopy(self)
        for name, module in self.named_modules():
            if isinstance(module, NormedConv):
                network.set_submodule(name, module.folded())
        return network.requires_grad_(False)
