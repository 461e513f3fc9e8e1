"""Fusing both eyes' features halfway between them (Chen et al., eq. 5 to 7)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..geometry.correspondence import Correspondence
from ..geometry.splat import splat
from .base import STRIDE


def on_map(link: Correspondence, features: Tensor, index: int) -> Correspondence:
    """A correspondence between a network's inputs, as it is between the `index`-th maps that it encodes them to."""
    return link.thinned(STRIDE >> index).centre(features.shape[-2:])


def fused(features: Sequence[Tensor], links: Sequence[Correspondence]) -> list[Tensor]:
    """Each eye's (C, H, W) features: the mean of both where both see the point, and its own elsewhere."""
    (first, first_reached), (second, second_reached) = (
        splat(torch.cat([link.offset / 2, eye]), link.offset / 2, link.visible)
        for eye, link in zip(features, links, strict=True)
    )
    toward_second, shared = (first[:2] - second[:2]) / 2, (first[2:] + second[2:]) / 2
    returned = (splat(shared, way, first_reached & second_reached) for way in (-toward_second, toward_second))
    return [
        torch.where(link.visible & reached, back.to(own.dtype), own)
        for own, link, (back, reached) in zip(features, links, returned, strict=True)
    ]
