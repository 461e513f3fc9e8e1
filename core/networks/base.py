"""What the methods need of a network that paints."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Self

import torch
from torch import Tensor, nn

STRIDE = 4
# Where Chen et al. divide the five residual blocks between the encoder and the decoder.
ENCODER_BLOCKS = 3


class Network(nn.Module, ABC):
    # Its name in a style file.
    architecture: ClassVar[str]
    # How much smaller the paint is than the picture, on every side. 0 for a network that needs a whole picture.
    margin: ClassVar[int]

    def guide(self, picture: Tensor, noise: Tensor) -> Tensor:
        """What places strokes in one whole (3, H, W) picture, from (2, H/2, W/2) unit noise."""
        return noise

    @abstractmethod
    def encode(self, picture: Tensor, guide: Tensor) -> list[Tensor]:
        """Feature maps, each centred on the picture: the first at a quarter of its size, and any second at half."""

    @abstractmethod
    def decode(self, features: list[Tensor]) -> Tensor: ...

    def forward(self, picture: Tensor, guide: Tensor) -> Tensor:
        """Paint (B, 3, H, W) display RGB, given each picture's `guide`. H and W are multiples of STRIDE."""
        return self.decode(self.encode(picture, guide))

    def guides(self, pictures: Iterable[Tensor], noises: Iterable[Tensor]) -> Tensor:
        return torch.stack([self.guide(picture, noise) for picture, noise in zip(pictures, noises, strict=True)])

    def folded(self) -> Self:
        """A copy for painting."""
        return copy.deepcopy(self).requires_grad_(False)
