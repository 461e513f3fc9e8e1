"""The network that paints one picture.

No convolution pads and no norm looks at the picture being painted, so an output pixel depends only on the
input within MARGIN of it. That makes tiles exact, and a frame independent of the rest of its shot.
"""

import copy
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

MARGIN = 48
STRIDE = 4
NOISE_CHANNELS = 2
_NOISE_GAIN = 0.3


def _rectified(features: Tensor) -> Tensor:
    # Leaky, because a plain ReLU can switch every channel off at once and leave a flat grey patch.
    return F.leaky_relu_(features, 0.1)


class NormedConv(nn.Module):
    """A convolution and a norm that training eases from each crop's own statistics to fixed ones."""

    mean: Tensor
    variance: Tensor

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, bias=False)
        self.gain = nn.Parameter(torch.full((outputs,), gain))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.register_buffer("mean", torch.zeros(outputs))
        self.register_buffer("variance", torch.ones(outputs))
        self.instance_share = 0.0

    def forward(self, features: Tensor) -> Tensor:
        if not self.instance_share:
            return F.conv2d(features, *self._folded_weights(), self.conv.stride)
        features = self.conv(features)
        own_mean = features.mean((0, 2, 3), dtype=torch.float32)
        mean = self.mean.lerp(own_mean, self.instance_share)
        centred = features - mean[:, None, None]
        own_variance = centred.square().mean((0, 2, 3))
        variance = self.variance.lerp(own_variance, self.instance_share)
        self.mean = self.mean.lerp(own_mean.detach(), 0.02)
        self.variance = self.variance.lerp(own_variance.detach(), 0.02)
        return torch.addcmul(self.bias[:, None, None], centred, self._scale(variance)[:, None, None])

    def folded(self) -> nn.Conv2d:
        conv = copy.deepcopy(self.conv)
        conv.weight, conv.bias = (nn.Parameter(part) for part in self._folded_weights())
        return conv

    def _scale(self, variance: Tensor) -> Tensor:
        return self.gain * (variance + 1e-5).rsqrt()

    def _folded_weights(self) -> tuple[Tensor, Tensor]:
        scale = self._scale(self.variance)
        return self.conv.weight * scale[:, None, None, None], self.bias - self.mean * scale


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = NormedConv(channels, channels)
        self.second = NormedConv(channels, channels, gain=0.3)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(_rectified(self.first(features)))
        return change.add_(features[..., 2:-2, 2:-2])


class StyleNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = NormedConv(3 * 4 + NOISE_CHANNELS, 32)
        self.down = NormedConv(32, 64, size=4, stride=2)
        self.blocks = nn.Sequential(*(Residual(64) for _ in range(5)))
        self.up = NormedConv(64, 32)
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
        fine = _rectified(self.stem(packed.to(self.head.weight.dtype).contiguous(memory_format=torch.channels_last)))
        coarse = self.blocks(_rectified(self.down(fine)))
        features = self.up(F.interpolate(coarse, scale_factor=2))
        inset = (fine.shape[-1] - features.shape[-1]) // 2
        features = _rectified(features.addcmul_(fine[..., inset:-inset, inset:-inset], self.skip_gain))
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
