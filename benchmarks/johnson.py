"""The network of Johnson, Alahi and Fei-Fei (2016), the yardstick for speed. Its weights do not affect its time."""

from torch import Tensor, nn


def _layer(inputs: int, outputs: int, size: int, stride: int = 1) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, padding_mode="reflect")
    return [conv, nn.InstanceNorm2d(outputs, affine=True), nn.ReLU()]


class _Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.change = nn.Sequential(*_layer(128, 128, 3), *_layer(128, 128, 3)[:2])

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.change(features)
        return features + change


def johnson() -> nn.Module:
    return nn.Sequential(
        *_layer(3, 32, 9),
        *_layer(32, 64, 3, 2),
        *_layer(64, 128, 3, 2),
        *(_Residual() for _ in range(5)),
        nn.Upsample(scale_factor=2),
        *_layer(128, 64, 3),
        nn.Upsample(scale_factor=2),
        *_layer(64, 32, 3),
        _layer(32, 3, 9)[0],
    ).eval()
