"""Random training crops, from pictures and from generated flat scenes."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from ..frame import Pixels

# Loads one (H, W, 3) picture in display RGB.
PictureSource = Callable[[], Pixels]

_GENERATED_SHARE = 0.15


def random_shape(random: np.random.Generator, size: int) -> Pixels:
    """The (size, size) coverage of a convex polygon."""
    mask = np.zeros((size, size), np.uint8)
    outline = random.uniform(0, size, 2) + random.normal(0, size * random.uniform(0.04, 0.35), (6, 2))
    cv2.fillConvexPoly(mask, cv2.convexHull(outline.astype(np.int32)), (255,), cv2.LINE_AA)
    return mask / np.float32(255)


def generated_scene(random: np.random.Generator, size: int) -> Pixels:
    """Smooth gradients cut by clean edges: what renders are full of and photographs lack."""

    def gradient() -> Pixels:
        corners = random.uniform(0.05, 0.95) + random.normal(0, 0.14, 3) + random.normal(0, 0.09, (3, 3, 1))
        return np.asarray(cv2.resize(corners.astype(np.float32), (size, size), interpolation=cv2.INTER_CUBIC))

    picture = gradient()
    for _ in range(random.integers(0, 9)):
        picture += (gradient() - picture) * random_shape(random, size)[..., None]
    return picture


def _photo_crop(random: np.random.Generator, picture: Pixels, size: int) -> Pixels:
    short_side = size * np.exp(random.uniform(np.log(0.8), np.log(2.2)))
    scale = short_side / min(picture.shape[:2])
    resized = cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    apron = size // 6
    padded = cv2.copyMakeBorder(resized, apron, apron, apron, apron, cv2.BORDER_REFLECT_101)
    top, left = (random.integers(0, extent - size + 1) for extent in padded.shape[:2])
    crop = padded[top : top + size, left : left + size, :][:, :: random.choice([-1, 1])]
    return np.asarray(crop.clip(0, 1) ** random.uniform(0.8, 1.2), np.float32)


def random_crop(random: np.random.Generator, sources: Sequence[PictureSource], size: int) -> Pixels:
    """(size, size, 3)."""
    if random.random() < _GENERATED_SHARE:
        return generated_scene(random, size).clip(0, 1)
    return _photo_crop(random, sources[random.integers(len(sources))](), size)


def color_sample(sources: Sequence[PictureSource]) -> Tensor:
    """Enough crops to stand for the colours of all that training will see."""
    random = np.random.default_rng(0)
    return torch.from_numpy(np.stack([random_crop(random, sources, 192) for _ in range(160)])).permute(0, 3, 1, 2)
