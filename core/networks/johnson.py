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


class _ChannelsLastNorm(nn.InstanceNorm2d):
    """In place, where torch's own would copy the features to another layout and back."""

    def forward(self, input: Tensor) -> Tensor:
        centred = input.sub_(input.mean((2, 3), keepdim=True))
        scale = (centred.float().square().mean((2, 3), keepdim=True) + self.eps).rsqrt()
        return centred.mul_((scale * self.weight[:, None, None]).to(input.dtype)).add_(self.bias[:, None, None])


class _Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.in1, self.conv2, self.in2 = _conv(128, 128), _norm(128), _conv(128, 128), _norm(128)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.in2(self.conv2(self.in1(self.conv1(features)).relu()))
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
        for name, module in self.named_modules():
            if isinstance(module, nn.InstanceNorm2d):
                network.set_submodule(name, _ChannelsLastNorm(module.num_features, affine=True))
        network.load_state_dict(self.state_dict())
        return network.requires_grad_(False)

    def encode(self, picture: Tensor, guide: Tensor) -> list[Tensor]:
        features = (picture * 255).to(self.in1.get_parameter("weight").dtype)
        for conv, norm in ((self.conv1, self.in1), (self.conv2, self.in2), (self.conv3, self.in3)):
            features = torch.relu(norm(conv(features)))
        for block in self._blocks[:ENCODER_BLOCKS]:
            features = block(features)
        return [features]

    def decode(self, features: list[Tensor]) -> Tensor:
        (decoded,) = features
        for block in self._blocks[ENCODER_BLOCKS:]:
            decoded = block(decoded)
        for conv, norm in ((self.deconv1, self.in4), (self.deconv2, self.in5)):
            decoded = torch.relu(norm(conv(self.enlarge(decoded))))
        painted: Tensor = self.deconv3(decoded)
        return painted.float() / 255
