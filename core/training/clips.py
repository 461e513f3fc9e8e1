"""Pictures of the same surfaces with their true correspondences: cut from renders, or made of moving layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..geometry.warp import pixel_positions
from ..rig import Matrix
from .crops import PictureSource, random_crop, random_shape

_CPU = torch.device("cpu")
_LARGEST_SHIFT = 7


@dataclass(frozen=True)
class Pair:
    """Two (3, H, W) display pictures: a left and a right eye, or two neighbouring frames."""

    pictures: tuple[Tensor, Tensor]
    # From each picture to the other.
    links: tuple[Correspondence, Correspondence]
    stereo: bool

    @classmethod
    def from_offsets(cls, pictures: Sequence[Tensor], there: Tensor, back: Tensor, stereo: bool) -> "Pair":
        links = Correspondence.from_offsets(there, back), Correspondence.from_offsets(back, there)
        return cls((pictures[0], pictures[1]), links, stereo)

    def to(self, device: torch.device) -> "Pair":
        first, second = (Correspondence(link.offset.to(device), link.visible.to(device)) for link in self.links)
        return Pair((self.pictures[0].to(device), self.pictures[1].to(device)), (first, second), self.stereo)

    def crop(self, random: Generator, size: int) -> "Pair":
        """A random square of the first picture, and about the same surfaces in the second."""
        extent = np.array(self.pictures[0].shape[:0:-1])

        def cut(image: Tensor, corner: NDArray[np.int64]) -> Tensor:
            return image[:, corner[1] : corner[1] + size, corner[0] : corner[0] + size]

        corner = random.integers(0, extent - size + 1)
        typical = cut(self.links[0].offset, corner).flatten(1).median(1).values.numpy()
        # Aside by a few pixels, so that the network's own grid falls elsewhere on the surfaces.
        aside = random.integers(-3, 4, 2) * (1, not self.stereo)
        corners = corner, (corner + typical.round().astype(int) + aside).clip(0, extent - size)
        moved = torch.tensor(corners[1] - corner)[:, None, None]
        there, back = (cut(link.offset, at) for link, at in zip(self.links, corners, strict=True))
        pictures = [cut(picture, at) for picture, at in zip(self.pictures, corners, strict=True)]
        return Pair.from_offsets(pictures, there - moved, back + moved, self.stereo)

    @property
    def short_side(self) -> int:
        return min(self.pictures[0].shape[1:])


def _random_move(random: Generator, size: int, speed: float, stereo: bool) -> Matrix:
    """A 3x3 affine map for one step. Between the eyes, surfaces slide and slant along rows only."""
    move = np.eye(3)
    move[:2, :2] += random.normal(0, 0.001 * speed, (2, 2))
    move[:2, 2] = random.uniform(-speed, speed, 2) + (np.eye(2) - move[:2, :2]).sum(1) * size / 2
    if stereo:
        move[1] = 0, 1, 0
    return move


def layered_clip(
    random: Generator,
    sources: Sequence[PictureSource],
    size: int,
    length: int,
    cutouts: int,
    stereo: bool = False,
    speed: float = _LARGEST_SHIFT,
) -> list[Pair]:
    """Cut-outs that move over a moving background, as the `length` pairs between each picture and the next."""
    pictures, forward, backward = (torch.zeros(length + 1, channels, size, size) for channels in (3, 2, 2))
    position = F.pad(pixel_positions(size, size, _CPU), (0, 0, 0, 0, 0, 1), value=1)
    for layer in range(cutouts + 1):
        cover = random_shape(random, size) if layer else np.ones((size, size), np.float32)
        texture = np.dstack([random_crop(random, sources, size), cover])
        move = _random_move(random, size, speed, stereo)
        onward, back = (
            torch.tensordot(torch.tensor(matrix - np.eye(3))[:2].float(), position, 1)
            for matrix in (move, np.linalg.inv(move))
        )
        for step in range(length + 1):
            placed = np.linalg.matrix_power(move, step)[:2]
            seen = cv2.warpAffine(texture, placed, (size, size), None, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT)
            color, alpha = torch.from_numpy(seen.clip(0, 1)).permute(2, 0, 1).split(3)
            pictures[step].lerp_(color, alpha)
            # As in a render, colour is antialiased and geometry is not.
            forward[step], backward[step] = (
                onward.where(alpha > 0.5, forward[step]),
                back.where(alpha > 0.5, backward[step]),
            )
    return [
        Pair.from_offsets(pictures[[before, after]].unbind(), forward[before], backward[after], stereo)
        for before, after in pairwise(range(length + 1))
    ]
