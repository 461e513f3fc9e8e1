"""Small image filters, on (..., C, H, W) tensors."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

# Rec. 709.
_LUMA = (0.2126, 0.7152, 0.0722)


def luma(picture: Tensor) -> Tensor:
    red, green, blue = picture.chunk(3, -3)
    return (red * _LUMA[0]).add_(green, alpha=_LUMA[1]).add_(blue, alpha=_LUMA[2])


def halved(image: Tensor) -> Tensor:
    return F.avg_pool2d(image, 2, ceil_mode=True)


def blurred(image: Tensor, sigma: float) -> Tensor:
    """By a Gaussian, with the border's value held beyond it."""
    reach, channels = math.ceil(2.5 * sigma), image.shape[-3]
    taps = torch.arange(-reach, reach + 1, device=image.device).square().div(-2 * sigma**2).softmax(0).to(image.dtype)
    image = F.pad(image, (reach,) * 4, "replicate")
    for shape in ((-1, 1), (1, -1)):
        image = F.conv2d(image, taps.view(shape).expand(channels, 1, -1, -1), groups=channels)
    return image


def resized(image: Tensor, size: tuple[int, int]) -> Tensor:
    """A (C, H, W) picture at another height and width, without aliasing."""
    if image.shape[1:] == size:
        return image
    return F.interpolate(image[None], size, mode="bicubic", antialias=size[1] < image.shape[2])[0]


def centre(image: Tensor, size: Sequence[int]) -> Tensor:
    top, left = ((extent - kept) // 2 for extent, kept in zip(image.shape[-2:], size, strict=True))
    return image[..., top : top + size[0], left : left + size[1]]
