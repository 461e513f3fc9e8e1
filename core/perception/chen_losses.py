"""The losses of Chen et al.: content and style (eq. 2), and disparity and time (eq. 3 and 8)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.correspondence import Correspondence
from .vgg import CONTENT_STAGE, VggFeatures, gram, style_distance

# Beside a content weight of 1: pytorch/examples' weight for its published networks, and the paper's gamma.
STYLE_WEIGHT = 1e5
WARP_WEIGHT = 500.0


def warp_loss(painted: Tensor, other: Tensor, link: Correspondence) -> Tensor:
    """The squared difference from the other (3, H, W) picture, warped bilinearly. Hidden pixels count as zero."""
    return ((painted - link.warp(other, "bilinear")) * link.visible).square().mean()


def two_way_loss(painted: Sequence[Tensor], links: Sequence[Correspondence]) -> Tensor:
    return warp_loss(painted[0], painted[1], links[0]) + warp_loss(painted[1], painted[0], links[1])


class PerceptualLoss:
    def __init__(self, vgg: VggFeatures, painting: Tensor) -> None:
        self._vgg = vgg
        self._grams = [gram(activation) for activation in vgg(painting[None])]
        # The style distance of a blank picture.
        self.energy = float(torch.stack([target.square().mean() for target in self._grams]).sum())

    def content_of(self, picture: Tensor) -> Tensor:
        features: Tensor = self._vgg(picture[None], CONTENT_STAGE)[-1]
        return features

    def __call__(self, painted: Tensor, content: Tensor, style_weight: float = STYLE_WEIGHT) -> Tensor:
        """`content` is from `content_of`."""
        activations = self._vgg(painted[None])
        closeness = F.mse_loss(activations[CONTENT_STAGE - 1].float(), content.float())
        return closeness + style_weight * style_distance(activations, self._grams)
