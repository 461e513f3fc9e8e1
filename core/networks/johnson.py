"""The network of Johnson, Alahi and Fei-Fei (2016), under the tensor names of pytorch/examples' checkpoints."""

from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .base import ENCODER_BLOCKS, Network
from .layers import DoublingConv

_BLOCKS = 5


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    layer = nn.Sequential()
    layer.add_module("conv2d", nn.Conv2d(inputs, outputs, size, stride, size // 2, padding_mode="reflect"))
    return layer


def _norm(channels: int) -> nn.Module:
    return nn.InstanceNorm2d(channels, affine=True)


class _Doubled(nn.Module):
    """Doubling, and then a convolution that reflects at the border."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv2d = DoublingConv(inputs, outputs)

    def forward(self, features: Tensor) -> Tensor:
        doubled: Tensor = self.conv2d(F.pad(features, (1,) * 4, "replicate"))
        return doubled[..., 1:-1, 1:-1]


class _ChannelsLastNorm(nn.GroupNorm):
    """With a group for each channel it is instance norm, but makes no copy to another layout and back."""

    def forward(self, input: Tensor) -> Tensor:
        # It sums squares in one pass, which loses a faint picture unless that is roughly centred first.
        return super().forward(input.sub_(input[..., ::8, ::8].mean((2, 3), keepdim=True)))


class _InSquares(nn.Module):
    """A 9x9 convolution that gives 2x2 pixels at a time, since three channels alone leave a CPU's vectors idle."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv2d = nn.Conv2d(inputs, outputs, 9)

    def forward(self, features: Tensor) -> Tensor:
        shifted = [F.pad(self.conv2d.weight, (x, 1 - x, y, 1 - y)) for y in (0, 1) for x in (0, 1)]
        kernel, bias = torch.stack(shifted, 1).flatten(0, 1), self.conv2d.get_parameter("bias").repeat_interleave(4)
        return F.pixel_shuffle(F.conv2d(F.pad(features, (4,) * 4, "reflect"), kernel, bias, 2), 2)


class _Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.in1, self.conv2, self.in2 = _conv(128, 128), _norm(128), _conv(128, 128), _norm(128)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.in2(self.conv2(self.in1(self.conv1(features)).relu_()))
        return features + change


class JohnsonNet(Network):
    """Its norms look at the whole picture, so it cannot be tiled. It takes no noise."""

    architecture = "johnson"
    margin = 0

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2, self.conv3 = _conv(3, 32, 9), _conv(32, 64, stride=2), _conv(64, 128, stride=2)
        self.in1, self.in2, self.in3, self.in4, self.in5 = map(_norm, (32, 64, 128, 64, 32))
        self._blocks = [_Residual() for _ in range(_BLOCKS)]
        for number, block in enumerate(self._blocks, 1):
            self.add_module(f"res{number}", block)
        self.deconv1, self.deconv2, self.deconv3 = _conv(128, 64), _conv(64, 32), _conv(32, 3, 9)
        self.enlarge: nn.Module = nn.Upsample(scale_factor=2)

    def folded(self) -> Self:
        """The same function in less time."""
        network = super().folded()
        network.enlarge, network.deconv1, network.deconv2 = nn.Identity(), _Doubled(128, 64), _Doubled(64, 32)
        network.deconv3 = _InSquares(32, 3)
        for name, module in self.named_modules():
            if isinstance(module, nn.InstanceNorm2d):
                network.set_submodule(name, _ChannelsLastNorm(module.num_features, module.num_features))
        network.load_state_dict(self.state_dict())
        return network.requires_grad_(False)

    def encode(self, picture: Tensor, guide: Tensor) -> list[Tensor]:
        # The first norm ignores the picture's mean, and half precision has no digits to spare for it.
        features = ((picture - picture.mean((2, 3), keepdim=True)) * 255).to(self.in1.get_parameter("weight").dtype)
        for conv, norm in ((self.conv1, self.in1), (self.conv2, self.in2), (self.conv3, self.in3)):
            features = norm(conv(features)).relu_()
        for block in self._blocks[:ENCODER_BLOCKS]:
            features = block(features)
        return [features]

    def decode(self, features: list[Tensor]) -> Tensor:
        (decoded,) = features
        for block in self._blocks[ENCODER_BLOCKS:]:
            decoded = block(decoded)
        for conv, norm in ((self.deconv1, self.in4), (self.deconv2, self.in5)):
            decoded = norm(conv(self.enlarge(decoded))).relu_()
        painted: Tensor = self.deconv3(decoded)
        return painted.float() / 255
