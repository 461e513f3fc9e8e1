"""The StyleNet's layers. None of them pads."""

import copy

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# Which of two neighbouring pixels each of three taps lands on after doubling, for an even and an odd output.
_DOUBLED_TAPS = [[[1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 1]]]


def rectified(features: Tensor) -> Tensor:
    # Leaky, because a plain ReLU can switch every channel off at once and leave a flat grey patch.
    return F.leaky_relu_(features, 0.1)


class DoublingConv(nn.Conv2d):
    """Equals nearest-neighbour doubling and then a 3x3 convolution, in four ninths of the arithmetic."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3)

    def forward(self, input: Tensor) -> Tensor:
        taps = self.weight.new_tensor(_DOUBLED_TAPS)
        kernel = torch.einsum("oiyx,pay,qbx->pqoiab", self.weight, taps, taps).flatten(0, 2)
        quarters = F.conv2d(input, kernel, None if self.bias is None else self.bias.repeat(4))
        # With channels last, this moves whole pixels, which is several times quicker than pixel_shuffle.
        batch, _, height, width = quarters.shape
        rows: Tensor = quarters.permute(0, 2, 3, 1).unflatten(3, (2, -1)).transpose(2, 3)
        return rows.reshape(batch, 2 * height, 2 * width, -1).permute(0, 3, 1, 2)


class NormedConv(nn.Module):
    """A convolution and a norm that training eases from each crop's own statistics to fixed ones."""

    mean: Tensor
    variance: Tensor

    def __init__(self, conv: nn.Conv2d, gain: float = 1.0) -> None:
        super().__init__()
        self.conv, conv.bias = conv, None
        self.gain = nn.Parameter(torch.full((conv.out_channels,), gain))
        self.bias = nn.Parameter(torch.zeros(conv.out_channels))
        self.register_buffer("mean", torch.zeros(conv.out_channels))
        self.register_buffer("variance", torch.ones(conv.out_channels))
        self.instance_share = 0.0

    def forward(self, features: Tensor) -> Tensor:
        if not self.instance_share:
            normed: Tensor = torch.func.functional_call(self.conv, self._folded_weights(), features)
            return normed
        features = self.conv(features)
        own_mean = features.mean((0, 2, 3), dtype=torch.float32)
        centred = features - self.mean.lerp(own_mean, self.instance_share)[:, None, None]
        own_variance = centred.square().mean((0, 2, 3))
        scale = self._scale(self.variance.lerp(own_variance, self.instance_share))
        self.mean = self.mean.lerp(own_mean.detach(), 0.02)
        self.variance = self.variance.lerp(own_variance.detach(), 0.02)
        return torch.addcmul(self.bias[:, None, None], centred, scale[:, None, None])

    def folded(self) -> nn.Conv2d:
        conv = copy.deepcopy(self.conv)
        conv.weight, conv.bias = map(nn.Parameter, self._folded_weights().values())
        return conv

    def _scale(self, variance: Tensor) -> Tensor:
        return self.gain * (variance + 1e-5).rsqrt()

    def _folded_weights(self) -> dict[str, Tensor]:
        scale = self._scale(self.variance)
        return {"weight": self.conv.weight * scale[:, None, None, None], "bias": self.bias - self.mean * scale}


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = NormedConv(nn.Conv2d(channels, channels, 3))
        self.second = NormedConv(nn.Conv2d(channels, channels, 3), gain=0.3)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(rectified(self.first(features)))
        return change.add_(features[..., 2:-2, 2:-2])
