"""Small image filters, on (..., C, H, W) tensors."""

import math
from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor

# Rec. 709.
_LUMA = (0.2126, 0.7152, 0.0722)


def luma(picture: Tensor) -> Tensor:
    red, green, blue = picture.chunk(3, -3)
    return (red * _LUMA[0]).add_(green, alpha=_LUMA[1]).add_(blue, alpha=_LUMA[2])


def mixed(matrix: Tensor, image: Tensor) -> Tensor:
    """Each pixel of a (C, H, W) image, through a matrix."""
    return (matrix @ image.flatten(1)).view(-1, *image.shape[1:])


def halved(image: Tensor) -> Tensor:
    # On the CPU, sums of slices are several times quicker than pooling.
    if image.shape[-1] % 2 or image.shape[-2] % 2:
        return F.avg_pool2d(image, 2, ceil_mode=True)
    rows = image[..., ::2, :] + image[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]).mul_(0.25)


def _convolved(image: Tensor, taps: Sequence[float]) -> Tensor:
    """Along both axes. With so few channels, sums of slices are several times quicker than a convolution."""
    size, image = image.shape, F.pad(image, (len(taps) // 2,) * 4, "replicate")
    for axis in (-2, -1):
        first, *others = (image.narrow(axis, start, size[axis]) for start in range(len(taps)))
        image = first * taps[0]
        for shifted, tap in zip(others, taps[1:], strict=True):
            image.add_(shifted, alpha=tap)
    return image


def blurred(image: Tensor, sigma: float) -> Tensor:
    """By a Gaussian, with the border's value held beyond it."""
    reach = math.ceil(2.5 * sigma)
    taps = [math.exp(-((step / sigma) ** 2) / 2) for step in range(-reach, reach + 1)]
    return _convolved(image, [tap / sum(taps) for tap in taps])


def _boxed(image: Tensor, radius: int) -> Tensor:
    """The mean of the square around each pixel."""
    side = 2 * radius + 1
    return _convolved(image, [1 / side] * side)


def guided(image: Tensor, guide: Tensor, radius: int, softness: float) -> Tensor:
    """He, Sun and Tang's guided filter, by the brightness of `guide`."""
    tone = luma(guide)
    mean_tone, mean = _boxed(tone, radius), _boxed(image, radius)
    variance = _boxed(tone.square(), radius).sub_(mean_tone.square()).clamp_(min=0)
    slope = _boxed(image * tone, radius).sub_(mean * mean_tone).div_(variance.add_(softness))
    return _boxed(mean.sub_(slope * mean_tone), radius).addcmul_(_boxed(slope, radius), tone)


def resized(image: Tensor, size: tuple[int, int]) -> Tensor:
    """A (C, H, W) picture at another height and width, without aliasing."""
    if image.shape[1:] == size:
        return image
    return F.interpolate(
        image[None], size, mode="bicubic", antialias=size[0] < image.shape[1] or size[1] < image.shape[2]
    )[0]


def centre(image: Tensor, size: Sequence[int]) -> Tensor:
    top, left = ((extent - kept) // 2 for extent, kept in zip(image.shape[-2:], size, strict=True))
    return image[..., top : top + size[0], left : left + size[1]]
