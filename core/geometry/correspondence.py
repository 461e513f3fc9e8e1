"""Which pixel of another picture shows the same point: the other eye, or the previous frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch.nn.functional as F
from torch import Tensor

from ..filters import centre
from .warp import Interpolation, pixel_positions, sample

_ROUND_TRIP_PIXELS = 0.5


def _inside(position: Tensor) -> Tensor:
    _, height, width = position.shape
    across, down = (
        (position[axis] - (extent - 1) / 2).abs_() < extent / 2 for axis, extent in enumerate((width, height))
    )
    return across & down


@dataclass(frozen=True)
class Correspondence:
    # (2, H, W), from each pixel here to its place in the other picture.
    offset: Tensor
    # (1, H, W), true where the other picture shows that point too.
    visible: Tensor
    # False for an estimate, whose edges need not lie on the picture's own.
    is_exact: bool = True

    @classmethod
    def from_offsets(cls, offset: Tensor, reverse: Tensor, slack: float = 1.0) -> Self:
        """A point is visible in both pictures if the other's offset leads back to it."""
        _, height, width = offset.shape
        position = pixel_positions(height, width, offset.device) + offset
        miss = sample(reverse, position, "bilinear").add_(offset).square_()
        visible = miss[0].add_(miss[1]) < (_ROUND_TRIP_PIXELS * slack) ** 2
        return cls(offset, visible[None] & _inside(position))

    def within_picture(self) -> "Correspondence":
        position = pixel_positions(*self.offset.shape[1:], self.offset.device) + self.offset
        return Correspondence(self.offset, self.visible & _inside(position))

    def warp(self, other: Tensor, mode: Interpolation = "bicubic") -> Tensor:
        """The other picture, moved onto this one."""
        return sample(other, pixel_positions(*self.offset.shape[1:], self.offset.device) + self.offset, mode)

    def warp_at(self, other: Tensor, pixels: Tensor) -> Tensor:
        """The (C, N) values that `warp` has at (2, N) rows and columns."""
        position = pixels.flip(0) + self.offset[:, pixels[0], pixels[1]]
        return sample(other, position[:, :, None], "bicubic")[:, :, 0] if len(pixels[0]) else other[:, 0, :0]

    def thinned(self, spacing: int) -> "Correspondence":
        """The same correspondence between the pictures made of every `spacing`-th pixel."""
        return Correspondence(self.offset[:, ::spacing, ::spacing] / spacing, self.visible[:, ::spacing, ::spacing])

    def resized(self, size: tuple[int, int]) -> "Correspondence":
        """The same correspondence between both pictures resized."""
        _, height, width = self.offset.shape
        if size == (height, width):
            return self
        # Nearest, because an offset between those of two surfaces belongs to neither.
        offset, visible = (
            F.interpolate(part[None], size, mode="nearest-exact")[0] for part in (self.offset, self.visible.byte())
        )
        scale = offset.new_tensor([[[size[1] / width]], [[size[0] / height]]])
        return Correspondence(offset * scale, visible.bool(), self.is_exact)

    def centre(self, size: Sequence[int]) -> "Correspondence":
        """The same correspondence between the middle parts of both pictures."""
        return Correspondence(centre(self.offset, size), centre(self.visible, size)).within_picture()

    def padded(self, padding: tuple[int, int, int, int]) -> "Correspondence":
        """With pixels added left, right, above and below that correspond to nothing."""
        return Correspondence(F.pad(self.offset, padding), F.pad(self.visible, padding))
