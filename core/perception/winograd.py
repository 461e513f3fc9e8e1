"""A frozen 3x3 convolution by Winograd's F(4x4, 3x3), which needs a quarter of the multiplications.

VGG is most of a training step, and torch has no such kernel for the CPU.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_TILE = 4
_PATCH = _TILE + 2


def _in_both_directions(rows: list[list[float]]) -> Tensor:
    return torch.kron(torch.tensor(rows, dtype=torch.float32), torch.tensor(rows, dtype=torch.float32))


# The transforms for the interpolation points 0, 1, -1, 2, -2 and infinity.
_INPUT = _in_both_directions(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_KERNEL = _in_both_directions(
    [
        [1 / 4, 0, 0],
        [-1 / 6, -1 / 6, -1 / 6],
        [-1 / 6, 1 / 6, -1 / 6],
        [1 / 24, 1 / 12, 1 / 6],
        [1 / 24, -1 / 12, 1 / 6],
        [0, 0, 1],
    ]
)
_OUTPUT = _in_both_directions([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])


def _transform_kernel(weight: Tensor) -> Tensor:
    return torch.einsum("pk,oik->pio", _KERNEL, weight.flatten(2)).contiguous()


def _convolve(features: Tensor, kernel: Tensor) -> Tensor:
    batch, channels, height, width = features.shape
    padded = F.pad(features.permute(0, 2, 3, 1), (0, 0, 1, 1 + -width % _TILE, 1, 1 + -height % _TILE))
    patches = padded.unfold(1, _PATCH, _TILE).unfold(2, _PATCH, _TILE)
    rows, columns = patches.shape[1:3]
    spectra = _INPUT @ patches.permute(4, 5, 0, 1, 2, 3).reshape(_PATCH**2, -1)
    tiles = _OUTPUT @ torch.bmm(spectra.view(_PATCH**2, -1, channels), kernel).flatten(1)
    tiles = tiles.view(_TILE, _TILE, batch, rows, columns, -1).permute(2, 3, 0, 4, 1, 5)
    return tiles.reshape(batch, rows * _TILE, columns * _TILE, -1)[:, :height, :width].permute(0, 3, 1, 2)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, kernel: Tensor, reverse_kernel: Tensor) -> Tensor:
        ctx.reverse_kernel = reverse_kernel
        return _convolve(features, kernel)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _convolve(gradients[0], ctx.reverse_kernel), None, None


class WinogradConv(nn.Module):
    """Equals a zero-padded 3x3 convolution in float32 on the CPU, with gradients for its input only."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self._kernels = _transform_kernel(weight), _transform_kernel(weight.flip(2, 3).transpose(0, 1))
        self._bias = bias[:, None, None]

    def forward(self, features: Tensor) -> Tensor:
        convolved: Tensor = _Convolve.apply(features, *self._kernels)
        return convolved + self._bias
