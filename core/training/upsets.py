"""What happens in shots that depth and motion know nothing of. Each changes a clip's (N, 3, S, S) pictures."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..filters import blurred
from ..frame import Pixels
from .crops import PictureSource, random_crop, random_shape


def _drifting(random: Generator, image: Pixels, count: int, speed: float) -> Tensor:
    """(count, C, S, S)."""
    velocity, size = random.uniform(-speed, speed, 2), image.shape[:2]
    moves = (np.column_stack([np.eye(2), velocity * step]) for step in range(count))
    moved = np.stack(
        [np.atleast_3d(cv2.warpAffine(image, move, size, borderMode=cv2.BORDER_REFLECT)) for move in moves]
    )
    return torch.from_numpy(moved).permute(0, 3, 1, 2)


def _patch(random: Generator, pictures: Tensor, speed: float) -> Tensor:
    shape = _drifting(random, random_shape(random, pictures.shape[2]), len(pictures), speed)
    return blurred(shape, float(np.exp(random.uniform(-0.5, 2.3))))


def _strands(random: Generator, size: int) -> Pixels:
    """Hair, rain or sparks."""
    cover = np.zeros((size, size), np.uint8)
    for _ in range(random.integers(2, 20)):
        path = random.uniform(0, size, 2) + random.normal(random.normal(0, 12, 2), 4, (8, 2)).cumsum(0)
        cv2.polylines(cover, [path.astype(np.int32)], False, (255,), int(random.integers(1, 4)), cv2.LINE_AA)
    return cover / np.float32(255)


def upset(random: Generator, pictures: Tensor, sources: Sequence[PictureSource]) -> Tensor:
    count, _, size, _ = pictures.shape
    steps = torch.arange(count)[:, None, None, None]
    if random.random() < 0.3:
        shadow = _patch(random, pictures, 7) * random.uniform(0.1, 0.7)
        pictures = pictures * (1 - shadow)
    if random.random() < 0.3:
        # A reflection, or smoke: it moves, but not with the surface that it is seen on.
        seen = _drifting(random, random_crop(random, sources, size), count, 7)
        pictures = pictures.lerp(seen, _patch(random, pictures, 2) * random.uniform(0.2, 1))
    if random.random() < 0.2:
        strands = _drifting(random, _strands(random, size), count, 5)
        pictures = pictures.lerp(torch.rand(3, 1, 1) * 0.4 + 0.6 * random.integers(2), strands * random.uniform(0.3, 1))
    if random.random() < 0.15:
        flash = (steps >= random.integers(1, count)) * torch.tensor(
            random.normal(0, 0.25, (3, 1, 1)) + random.normal(0, 0.3)
        )
        pictures = pictures * (flash.float() * (_patch(random, pictures, 0) if random.random() < 0.5 else 1)).exp()
    if random.random() < 0.15:
        fade = (1 - steps * random.uniform(0.01, 0.1)).clamp(min=0)
        pictures = pictures * (fade if random.random() < 0.5 else fade.flip(0))
    if random.random() < 0.05:
        after_cut = _drifting(random, random_crop(random, sources, size), count, 3)
        pictures = pictures.where(steps < random.integers(1, count), after_cut)
    grain = torch.from_numpy(random.normal(0, random.uniform(0, 0.02), pictures.shape)).float()
    return (pictures + grain).clamp(0, 1)
